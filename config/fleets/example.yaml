# One robot of each kind. Copy this file, and put your own map and robots in; docs/hardware.md lists every key.
map: ../maps/office.map
cell_size: 0.25 # Only for this kind of map; leave it out for a ROS map.
fleet:
  # A Hokuyo scanner in place of the stock one.
  - name: ada
    base: burger
    start: [1.5, 6.5, 0]
    hokuyo: {serial_port: /dev/hokuyo}
    scanner_mount: [0.03, 0, 0]
  # The stock scanner, whose driver publishes on /bo/scan and whose mount is in tf.
  - name: bo
    base: waffle
    start: [5.5, 6.5, 0]
  # AMCL gives the pose.
  - name: cy
    base: turtlebot4
    start: [8.5, 6.5, 0]
    pose_source: tf
    pose_error: 0.1
  # Motion capture gives the pose.
  - name: di
    base: kobuki
    start: [12.5, 6.5, 3.14]
    hokuyo: {ip_address: 192.168.0.10}
    scanner_mount: [0.1, 0, 0]
    pose_source: topic
    pose_topic: /mocap/di/pose
    pose_error: 0.02
