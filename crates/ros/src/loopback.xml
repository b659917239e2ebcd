<?xml version="1.0" encoding="UTF-8"?>
<profiles xmlns="http://www.eprosima.com">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
      <!-- The processes that can find each other. -->
      <maxInitialPeersRange>40</maxInitialPeersRange>
      <!-- Room for one scan of each of 400 robots, where net.core.rmem_max allows. -->
      <receiveBufferSize>2097152</receiveBufferSize>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>shared</transport_id>
      <type>SHM</type>
    </transport_descriptor>
  </transport_descriptors>
  <participant profile_name="loopback" is_default_profile="true">
    <rtps>
      <userTransports><transport_id>loopback</transport_id><!-- more --></userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <!-- A new process drops the replies that come while it is still announcing itself, which on loopback is most
             of them. It then waits for the others' next announcements, by default up to 3 s. -->
        <discovery_config><leaseAnnouncement><sec>0</sec><nanosec>500000000</nanosec></leaseAnnouncement></discovery_config>
        <!-- A locator of its own takes the place of multicast. -->
        <metatrafficUnicastLocatorList><locator/></metatrafficUnicastLocatorList>
        <initialPeersList><locator><udpv4><address>127.0.0.1</address></udpv4></locator></initialPeersList>
      </builtin>
    </rtps>
  </participant>
</profiles>
