// Runs OMPL's PRM or PRM* on the grid and queries on standard input, which bench/src/prm.rs writes.
//   ompl-prm prm|prm-star MILESTONES STRIDE
// Every query is linked to the roadmap, and nothing is printed if one cannot be solved. Every STRIDE-th is searched
// and smoothed. It prints the CPU seconds for the roadmap, and then, for routes as found and after each of two
// smoothers, the seconds for all queries and the routes' length over the reference.

#include <ompl/base/objectives/PathLengthOptimizationObjective.h>
#include <ompl/base/spaces/RealVectorStateSpace.h>
#include <ompl/config.h>
#include <ompl/geometric/PathSimplifier.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "common.h"
#include "roadmap.h"

struct Point {
  double x, y;
};

static Point point_of(const ob::State *state) {
  const double *values = state->as<ob::RealVectorStateSpace::StateType>()->values;
  return {values[0], values[1]};
}

struct Grid {
  int width = next<int>(), height = next<int>();
  double radius = next<double>();
  std::string cells = next<std::string>();

  // Exact. It visits only the cells that each row's part of the swept disc can reach.
  bool is_passable(Point a, Point b) const {
    if (a.y > b.y) std::swap(a, b);
    const double slope = b.y > a.y ? (b.x - a.x) / (b.y - a.y) : 0;
    for (int y = std::floor(a.y - radius); y < b.y + radius; ++y) {
      const double below = y - radius - a.y, above = b.y - (y + 1 + radius);
      const double enter = a.x + slope * std::max(below, 0.0), leave = b.x - slope * std::max(above, 0.0);
      for (int x = std::floor(std::min(enter, leave) - radius); x < std::max(enter, leave) + radius; ++x) {
        const bool blocked = x < 0 || y < 0 || x >= width || y >= height || cells[y * width + x] != '.';
        if (blocked && touches({a.x - x - 0.5, a.y - y - 0.5}, {b.x - x - 0.5, b.y - y - 0.5})) return false;
      }
    }
    return true;
  }

  // Whether the swept disc touches the cell around the origin.
  bool touches(Point a, Point b) const {
    const double dx = b.x - a.x, dy = b.y - a.y, limit = radius * radius;
    if (std::abs(a.x * dy - a.y * dx) < (std::abs(dx) + std::abs(dy)) / 2 && std::min(a.x, b.x) < 0.5 &&
        std::max(a.x, b.x) > -0.5 && a.y < 0.5 && b.y > -0.5)
      return true;
    for (const Point end : {a, b}) {
      const double x = std::max(std::abs(end.x) - 0.5, 0.0), y = std::max(std::abs(end.y) - 0.5, 0.0);
      if (x * x + y * y < limit) return true;
    }
    for (const Point corner : {Point{-0.5, -0.5}, {0.5, -0.5}, {-0.5, 0.5}, {0.5, 0.5}}) {
      const double x = corner.x - a.x, y = corner.y - a.y;
      const double share = std::clamp((x * dx + y * dy) / (dx * dx + dy * dy + 1e-18), 0.0, 1.0);
      if (std::pow(x - share * dx, 2) + std::pow(y - share * dy, 2) < limit) return true;
    }
    return false;
  }
};

struct ExactMotions : YesOrNoMotions {
  const Grid &grid;
  ExactMotions(const ob::SpaceInformationPtr &space, const Grid &grid) : YesOrNoMotions(space), grid(grid) {}

  bool checkMotion(const ob::State *from, const ob::State *to) const override {
    return grid.is_passable(point_of(from), point_of(to));
  }
};

int main(int, char **arguments) {
  const std::string planner = arguments[1];
  const unsigned long milestones = std::stoul(arguments[2]), stride = std::stoul(arguments[3]);
  ompl::msg::noOutputHandler();
  ompl::RNG::setSeed(1);
  const Grid grid;
  struct Query {
    Point start{next<double>(), next<double>()}, goal{next<double>(), next<double>()};
    double reference = next<double>();
  };
  const std::vector<Query> queries(next<size_t>());

  const auto now = [] { return seconds(CLOCK_THREAD_CPUTIME_ID); };
  const auto plane = std::make_shared<ob::RealVectorStateSpace>();
  plane->addDimension(0, grid.width);
  plane->addDimension(0, grid.height);
  const auto space = std::make_shared<ob::SpaceInformation>(plane);
  space->setStateValidityChecker([&](const ob::State *at) { return grid.is_passable(point_of(at), point_of(at)); });
  space->setMotionValidator(std::make_shared<ExactMotions>(space, grid));
  space->setup();
  const auto problem = std::make_shared<ob::ProblemDefinition>(space);
  problem->setOptimizationObjective(std::make_shared<ob::PathLengthOptimizationObjective>(space));
  og::PathSimplifier simplifier(space);

  const double start = now();
  Roadmap roadmap(space, planner == "prm-star");
  roadmap.setProblemDefinition(problem);
  roadmap.setup();
  roadmap.growRoadmap(ob::PlannerTerminationCondition([&] { return roadmap.milestoneCount() >= milestones; }));
  const double built = now();

  double linking = 0, reference = 0, searches = 0, times[3] = {}, lengths[3] = {};
  for (size_t index = 0; index < queries.size(); ++index) {
    const double asked = now();
    const Query &query = queries[index];
    const auto from = roadmap.milestone({query.start.x, query.start.y});
    const auto to = roadmap.milestone({query.goal.x, query.goal.y});
    if (!roadmap.sameComponent(from, to)) return 0;
    const double linked = now();
    linking += linked - asked;
    if (index % stride != 0) continue;

    const auto found = roadmap.constructSolution(from, to);
    auto &path = *found->as<og::PathGeometric>();
    for (int stage = 0; stage < 3; ++stage) {
      if (stage == 1) simplifier.reduceVertices(path);
#if OMPL_MINOR_VERSION >= 7
      if (stage == 2) simplifier.partialShortcutPath(path);
#else
      if (stage == 2) simplifier.shortcutPath(path);
#endif
      times[stage] += now() - linked;
      lengths[stage] += path.length();
    }
    reference += query.reference;
    ++searches;
  }
  std::cout << built - start;
  for (int stage = 0; stage < 3; ++stage)
    std::cout << ' ' << linking + times[stage] * queries.size() / searches << ' ' << lengths[stage] / reference;
}
