// Runs RVO2 on the scene on standard input, which bench/src/crowds.rs writes, and answers in raw floats.
//   rvo2 cpu | wall   the seconds that each step took, by that clock
//   rvo2 trace        for each step and agent: the position, velocity and wish before, and the velocity after

#include <cstdio>
#include <iostream>
#include <string>
#include <vector>

#include "RVO.h"
#include "common.h"

static RVO::Vector2 next_point() { return RVO::Vector2{next<float>(), next<float>()}; }

static void put(float value) { std::fwrite(&value, sizeof value, 1, stdout); }

int main(int, char **arguments) {
  std::ios::sync_with_stdio(false);
  const std::string mode = arguments[1];
  const clockid_t clock = mode == "wall" ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID;

  RVO::RVOSimulator crowd;
  const auto steps = next<size_t>(), neighbours = next<size_t>();
  const auto period = next<float>(), horizon = next<float>(), wall_horizon = next<float>(), range = next<float>();
  crowd.setTimeStep(period);
  std::vector<RVO::Vector2> goals(next<size_t>());
  for (auto &goal : goals) {
    const auto start = next_point();
    goal = next_point();
    const auto radius = next<float>(), max_speed = next<float>();
    crowd.addAgent(start, range, neighbours, horizon, wall_horizon, radius, max_speed);
  }
  for (auto polygons = next<size_t>(); polygons > 0; --polygons) {
    std::vector<RVO::Vector2> corners(next<size_t>());
    for (auto &corner : corners) corner = next_point();
    crowd.addObstacle(corners);
  }
  crowd.processObstacles();

  std::vector<RVO::Vector2> positions(goals.size()), velocities(goals.size());
  for (size_t step = 0; step < steps; ++step) {
    for (size_t agent = 0; agent < goals.size(); ++agent) {
      positions[agent] = crowd.getAgentPosition(agent);
      velocities[agent] = crowd.getAgentVelocity(agent);
      const auto way = goals[agent] - positions[agent];
      crowd.setAgentPrefVelocity(agent, RVO::absSq(way) > 1 ? RVO::normalize(way) : way);
    }
    const double start = seconds(clock);
    crowd.doStep();
    if (mode != "trace") {
      put(seconds(clock) - start);
      continue;
    }
    for (size_t agent = 0; agent < goals.size(); ++agent) {
      for (const auto &vector :
           {positions[agent], velocities[agent], crowd.getAgentPrefVelocity(agent), crowd.getAgentVelocity(agent)}) {
        put(vector.x());
        put(vector.y());
      }
    }
  }
}
