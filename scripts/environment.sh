# Sourced by the other scripts. Picks the ROS install, and puts it and the built packages on the paths.
#
#   SWARM_ROS_DISTRO  jazzy or kilted: use that private copy, even if ROS is sourced
#   SWARM_ROS_HOME    the folder of the private copies, which checkouts may share; default target/ros

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

fail() {
  echo "swarm_nav: $*" >&2
  exit 2
}

prepend() {
  case ":${!1:-}:" in
    *":$2:"*) ;;
    *) export "$1=$2${!1:+:${!1}}" ;;
  esac
}

if [[ -z ${SWARM_ROS_DISTRO:-} && -n ${ROS_DISTRO:-} && -n ${AMENT_PREFIX_PATH:-} ]]; then
  flavour=sourced-$ROS_DISTRO
else
  flavour=${SWARM_ROS_DISTRO:-jazzy}
  if [[ ${ROS_DISTRO:-$flavour} != "$flavour" || ${AMENT_PREFIX_PATH:-} == */opt/ros/* ]]; then
    # Libraries of two installs do not mix.
    unset AMENT_PREFIX_PATH CMAKE_PREFIX_PATH COLCON_PREFIX_PATH LD_LIBRARY_PATH PYTHONPATH
  fi
  export SWARM_ROS_DISTRO=$flavour ROS_DISTRO=$flavour ROS_VERSION=2 ROS_PYTHON_VERSION=3
fi
[[ $ROS_DISTRO == jazzy || $ROS_DISTRO == kilted ]] ||
  fail "ROS 2 $ROS_DISTRO is not supported. Source Jazzy or Kilted, or set SWARM_ROS_DISTRO=jazzy for a private copy."

# A virtual environment: the build tools and, unless ROS is sourced, ROS itself.
prefix=$(realpath -m "${SWARM_ROS_HOME:-$root/target/ros}/$flavour")
# colcon-cargo-ros2 takes the folder two above this one for the workspace.
install=$root/target/install-$flavour

set_paths() {
  local folder
  prepend PATH "$prefix/bin"
  if [[ $flavour != sourced-* ]]; then
    prepend AMENT_PREFIX_PATH "$prefix"
    prepend CMAKE_PREFIX_PATH "$prefix"
    for folder in "$prefix"/lib/python3*/site-packages/ros_*.libs "$prefix/lib"; do
      if [[ -d $folder ]]; then prepend LD_LIBRARY_PATH "$folder"; fi
    done
    # Else the wheels start each Python process a second time, to set the path above.
    export _ROS_WHEELS_BOOTSTRAP_COMPLETE=1
  fi
  prepend PATH "$install/lib/swarm_nav"
  prepend AMENT_PREFIX_PATH "$install"
  prepend LD_LIBRARY_PATH "$install/lib"
  for folder in "$install"/lib/python3*/site-packages; do
    if [[ -d $folder ]]; then prepend PYTHONPATH "$folder"; fi
  done
}

# For CMake, in interface packages.
interface_flags=(-DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release
  "-DPython3_EXECUTABLE=$prefix/bin/python" --no-warn-unused-cli -Wno-dev -DCMAKE_MESSAGE_LOG_LEVEL=WARNING
  -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_RULE_MESSAGES=OFF -DCMAKE_TARGET_MESSAGES=OFF)
