<?xml version="1.0"?>
<package format="3">
  <name>swarm_nav</name>
  <version>0.1.0</version>
  <description>Drives a fleet of TurtleBots through one building, without contact or jams</description>
  <maintainer email="maintainers@swarm-nav.invalid">The swarm_nav maintainers</maintainer>
  <license>Apache-2.0</license>

  <!-- Also needed, and without a rosdep key: Rust 1.89 or later, and colcon-cargo-ros2 0.5.3 from PyPI. -->

  <depend>builtin_interfaces</depend>
  <depend>diagnostic_msgs</depend>
  <depend>geometry_msgs</depend>
  <!-- Optional: without it there is no navigate_to_pose action. -->
  <depend>nav2_msgs</depend>
  <depend>nav_msgs</depend>
  <depend>rosgraph_msgs</depend>
  <depend>sensor_msgs</depend>
  <depend>std_msgs</depend>
  <depend>std_srvs</depend>
  <depend>swarm_nav_msgs</depend>
  <depend>tf2_msgs</depend>
  <depend>visualization_msgs</depend>

  <!-- What rclrs links. -->
  <depend>action_msgs</depend>
  <depend>example_interfaces</depend>
  <depend>rcl</depend>
  <depend>rcl_action</depend>
  <depend>rcl_interfaces</depend>
  <depend>rcl_yaml_param_parser</depend>
  <depend>rcutils</depend>
  <depend>rmw</depend>
  <depend>rmw_implementation</depend>
  <depend>test_msgs</depend>
  <depend>unique_identifier_msgs</depend>

  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rviz2</exec_depend>

  <test_depend>iproute2</test_depend>
  <test_depend>python3-numpy</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend>python3-pytest-xdist</test_depend>
  <test_depend>python3-yaml</test_depend>
  <test_depend>rclpy</test_depend>

  <export>
    <build_type>ament_cargo</build_type>
  </export>
</package>
