//! The ROS 2 nodes: conversion and wiring around the logic crates.
//!
//! A node keeps its state in an rclrs `Worker`, whose callbacks run on one thread. Each wake of a worker polls all its
//! subscriptions, so a process that serves many robots gives each robot a worker of its own.

pub mod agent;
pub mod ask;
pub mod clock;
pub mod convert;
pub mod diagnostics;
pub mod doctor;
pub mod fleet;
pub mod host;
pub mod launch;
pub mod mission;
pub mod parameters;
pub mod planner;
pub mod playback;
pub mod qos;
pub mod rviz;
pub mod scan_visualizer;
pub mod scratch;
pub mod simulator;
pub mod site;
pub mod state_file;
pub mod supervisor;
pub mod tf;
pub mod transport;
pub mod up;
pub mod urg;
pub mod watchdog;
pub mod wheels;
pub mod wire;
