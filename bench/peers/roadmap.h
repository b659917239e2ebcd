// What both of the OMPL programs need.
#pragma once

#include <ompl/geometric/planners/prm/PRM.h>

#include <vector>

namespace ob = ompl::base;
namespace og = ompl::geometric;

// A checker that does not look for the last valid state of a motion, for which PRM has no use here.
struct YesOrNoMotions : ob::MotionValidator {
  using MotionValidator::checkMotion;
  using MotionValidator::MotionValidator;

  bool checkMotion(const ob::State *from, const ob::State *to, std::pair<ob::State *, double> &last) const override {
    if (last.first) si_->copyState(last.first, from);
    last.second = 0;
    return checkMotion(from, to);
  }
};

// PRM::solve starts a thread and polls it each millisecond. This does the same search without that wait.
struct Roadmap : og::PRM {
  using PRM::constructSolution;
  using PRM::PRM;
  using PRM::sameComponent;

  Vertex milestone(const std::vector<double> &coordinates) {
    ob::State *state = si_->allocState();
    si_->getStateSpace()->copyFromReals(state, coordinates);
    return addMilestone(state);
  }
};
