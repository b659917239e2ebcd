// Runs OMPL's PRM in SE(2) for a rectangle, on the map and query on standard input, which bench/src/cart.rs writes.
//   ompl-cart uniform|gaussian|bridge|obstacle NEIGHBOURS YAW_WEIGHT SEED SECONDS forest|graph
// It prints 1 if it found a route within SECONDS of CPU time and else 0, and the CPU seconds from the walls to that.
// Motions are OMPL's own, so the rectangle may slide sideways while it turns.

#include <ompl/base/objectives/PathLengthOptimizationObjective.h>
#include <ompl/base/samplers/BridgeTestValidStateSampler.h>
#include <ompl/base/samplers/GaussianValidStateSampler.h>
#include <ompl/base/samplers/ObstacleBasedValidStateSampler.h>
#include <ompl/base/samplers/UniformValidStateSampler.h>
#include <ompl/base/spaces/SE2StateSpace.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "common.h"
#include "roadmap.h"

using State = ob::SE2StateSpace::StateType;

struct Pose {
  double x, y, yaw;
};

static Pose pose_of(const ob::State *state) {
  return {state->as<State>()->getX(), state->as<State>()->getY(), state->as<State>()->getYaw()};
}

struct Wall {
  double x0 = next<double>(), y0 = next<double>(), x1 = next<double>(), y1 = next<double>();
};

struct Map {
  // Room beyond the margin is measured up to this, and less than the least counts as none.
  static constexpr double MOST_ROOM = 0.25, LEAST_ROOM = 0.001;

  int width = next<int>(), height = next<int>();
  double cell = next<double>(), half_length = next<double>(), half_width = next<double>(), margin = next<double>();
  double radius = std::hypot(half_length, half_width);
  std::string cells = next<std::string>();
  std::vector<Wall> walls = std::vector<Wall>(next<size_t>());
  // For each cell, the walls that matter to a body whose centre is in it.
  std::vector<std::vector<const Wall *>> near;

  void index() {
    near.resize(cells.size());
    const double reach = radius + margin + MOST_ROOM;
    const auto clamped = [&](double place, int count) { return std::clamp(int(place / cell), 0, count - 1); };
    for (const Wall &wall : walls) {
      const auto [left, right] = std::minmax(wall.x0, wall.x1);
      const auto [bottom, top] = std::minmax(wall.y0, wall.y1);
      for (int y = clamped(bottom - reach, height); y <= clamped(top + reach, height); ++y)
        for (int x = clamped(left - reach, width); x <= clamped(right + reach, width); ++x)
          if (cells[y * width + x] == '.') near[y * width + x].push_back(&wall);
    }
  }

  // The exact distance from the body to the walls, less the margin. Not above zero where the body does not fit.
  double room(Pose pose) const {
    const int x = pose.x / cell, y = pose.y / cell;
    if (x < 0 || y < 0 || x >= width || y >= height || cells[y * width + x] != '.') return 0;
    const double c = std::cos(pose.yaw), s = std::sin(pose.yaw), tight = std::pow(margin + LEAST_ROOM, 2);
    double least = std::pow(margin + MOST_ROOM, 2);
    for (const Wall *wall : near[y * width + x]) {
      const double ax = wall->x0 - pose.x, ay = wall->y0 - pose.y, bx = wall->x1 - pose.x, by = wall->y1 - pose.y;
      least = std::min(least, squared_gap(c * ax + s * ay, c * ay - s * ax, c * bx + s * by, c * by - s * bx, least));
      if (least < tight) return 0;
    }
    return std::sqrt(least) - margin;
  }

  // To a wall in the body's frame, or `enough` if it is plainly no nearer than that.
  double squared_gap(double ax, double ay, double bx, double by, double enough) const {
    const auto outside = [&](double x, double y) {
      return std::pow(std::max(x - half_length, 0.0), 2) + std::pow(std::max(y - half_width, 0.0), 2);
    };
    const double boxes =
        outside(std::max(std::min(ax, bx), -std::max(ax, bx)), std::max(std::min(ay, by), -std::max(ay, by)));
    if (boxes >= enough) return enough;
    const double dx = bx - ax, dy = by - ay, offset = dx * ay - dy * ax;
    if (boxes == 0 && std::abs(offset) <= std::abs(dy) * half_length + std::abs(dx) * half_width) return 0;
    const double x = std::copysign(half_length, -dy * offset) - ax, y = std::copysign(half_width, dx * offset) - ay;
    const double share = std::clamp((x * dx + y * dy) / (dx * dx + dy * dy), 0.0, 1.0);
    return std::min({std::pow(x - share * dx, 2) + std::pow(y - share * dy, 2), outside(std::abs(ax), std::abs(ay)),
                     outside(std::abs(bx), std::abs(by))});
  }
};

// Proves a motion free: each pose clears as much of it as its room allows. Middles come first, as they fail soonest.
struct ProvenMotions : YesOrNoMotions {
  const Map &map;
  mutable std::vector<std::pair<double, double>> open;
  ProvenMotions(const ob::SpaceInformationPtr &space, const Map &map) : YesOrNoMotions(space), map(map) {}

  bool checkMotion(const ob::State *from, const ob::State *to) const override {
    const Pose a = pose_of(from), b = pose_of(to);
    const double dx = b.x - a.x, dy = b.y - a.y, turn = std::remainder(b.yaw - a.yaw, 2 * M_PI);
    const double travel = std::sqrt(dx * dx + dy * dy) + map.radius * std::abs(turn);
    open.assign(1, {0, 1});
    for (size_t index = 0; index < open.size(); ++index) {
      const auto [low, high] = open[index];
      const double middle = (low + high) / 2;
      const double room = map.room({a.x + dx * middle, a.y + dy * middle, a.yaw + turn * middle});
      if (room <= 0) return false;
      if (room >= (middle - low) * travel) continue;
      open.push_back({low, middle - room / travel});
      open.push_back({middle + room / travel, high});
    }
    return true;
  }
};

// Samplers for narrow passages give few samples in the open, so they take turns with the uniform one.
struct MixedSampler : ob::ValidStateSampler {
  ob::UniformValidStateSampler uniform;
  ob::ValidStateSamplerPtr narrow;
  unsigned turn = 0;

  MixedSampler(const ob::SpaceInformation *space, const std::string &kind, double spread)
      : ValidStateSampler(space), uniform(space) {
    if (kind == "gaussian") narrow = std::make_shared<ob::GaussianValidStateSampler>(space);
    if (kind == "bridge") narrow = std::make_shared<ob::BridgeTestValidStateSampler>(space);
    if (kind == "obstacle") narrow = std::make_shared<ob::ObstacleBasedValidStateSampler>(space);
    if (narrow && narrow->params().hasParam("standard_deviation"))
      narrow->params().setParam("standard_deviation", std::to_string(spread));
  }

  bool sample(ob::State *state) override {
    return (narrow && ++turn % 4 != 0 && narrow->sample(state)) || uniform.sample(state);
  }

  bool sampleNear(ob::State *state, const ob::State *near, double distance) override {
    return uniform.sampleNear(state, near, distance);
  }
};

int main(int, char **arguments) {
  const std::string sampler = arguments[1];
  const double limit = std::stod(arguments[5]);
  ompl::msg::noOutputHandler();
  ompl::RNG::setSeed(std::stoul(arguments[4]));
  Map map;
  const Pose start{next<double>(), next<double>(), next<double>()};
  const Pose goal{next<double>(), next<double>(), next<double>()};

  const double began = seconds(CLOCK_THREAD_CPUTIME_ID);
  const auto taken = [&] { return seconds(CLOCK_THREAD_CPUTIME_ID) - began; };
  map.index();
  const auto poses = std::make_shared<ob::SE2StateSpace>();
  ob::RealVectorBounds bounds(2);
  bounds.high = {map.width * map.cell, map.height * map.cell};
  poses->setBounds(bounds);
  poses->setSubspaceWeight(1, std::stod(arguments[3]));
  const auto space = std::make_shared<ob::SpaceInformation>(poses);
  space->setStateValidityChecker([&](const ob::State *at) { return map.room(pose_of(at)) > 0; });
  space->setMotionValidator(std::make_shared<ProvenMotions>(space, map));
  space->setValidStateSamplerAllocator(
      [&](const ob::SpaceInformation *of) { return std::make_shared<MixedSampler>(of, sampler, map.half_length); });
  space->setup();
  const auto problem = std::make_shared<ob::ProblemDefinition>(space);
  problem->setOptimizationObjective(std::make_shared<ob::PathLengthOptimizationObjective>(space));

  Roadmap roadmap(space);
  roadmap.setProblemDefinition(problem);
  roadmap.setMaxNearestNeighbors(std::stoul(arguments[2]));
  roadmap.setup();
  // One route is all that is asked, so an edge within a component is wasted.
  if (std::string(arguments[6]) == "forest")
    roadmap.setConnectionFilter([&](auto a, auto b) { return !roadmap.sameComponent(a, b); });
  const auto from = roadmap.milestone({start.x, start.y, start.yaw});
  const auto to = roadmap.milestone({goal.x, goal.y, goal.yaw});
  unsigned asked = 0;
  bool late = false;
  roadmap.growRoadmap(ob::PlannerTerminationCondition([&] {
    // Reading the clock is a system call.
    late = late || (++asked % 64 == 0 && taken() > limit);
    return late || roadmap.sameComponent(from, to);
  }));
  const bool solved = !late && roadmap.constructSolution(from, to);
  std::cout << solved << ' ' << taken() << std::endl;
}
