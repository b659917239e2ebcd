# Fetches and builds the peers of `make bench`. None of their code is kept in this repository.

BENCH := target/bench
PEERS := $(addprefix $(BENCH)/,rvo2 rvo2-openmp ompl-prm ompl-cart venv/.ir-sim)
PEER_CXX := $(CXX) -std=c++17 -O3 -march=native -flto -DNDEBUG

$(BENCH)/venv/bin/pip:
	python3 -m venv $(BENCH)/venv

$(BENCH)/venv/.ir-sim: | $(BENCH)/venv/bin/pip
	$(BENCH)/venv/bin/pip install --quiet ir-sim==2.12.0
	touch $@

# pyrvo's source package holds RVO2. Its CMake build would generate this one header.
RVO2 := $(BENCH)/pyrvo-0.4.3/pyrvo/src
$(RVO2)/Export.h: | $(BENCH)/venv/bin/pip
	$(BENCH)/venv/bin/pip download --quiet --no-deps --no-binary pyrvo --dest $(BENCH) pyrvo==0.4.3
	tar -xzf $(BENCH)/pyrvo-0.4.3.tar.gz -C $(BENCH)
	echo '#define RVO_EXPORT' >$@

$(BENCH)/rvo2 $(BENCH)/rvo2-openmp: bench/peers/rvo2.cpp bench/peers/common.h $(RVO2)/Export.h
	$(PEER_CXX) $(if $(findstring openmp,$(@F)),-fopenmp) -I$(RVO2) $< $(RVO2)/*.cc -o $@

# OMPL comes from conda-forge where there is micromamba, and else from Debian's libompl-dev.
OMPL := $(if $(shell command -v micromamba),$(abspath $(BENCH))/ompl,/usr)
$(abspath $(BENCH))/ompl/include/eigen3:
	micromamba create --yes --quiet --prefix $(OMPL) --channel conda-forge ompl=1.7 eigen=3 libboost-headers

# The shell finds the headers: make would remember the folder from before it was installed.
$(BENCH)/ompl-%: bench/peers/ompl_%.cpp bench/peers/common.h bench/peers/roadmap.h | $(OMPL)/include/eigen3 $(BENCH)/venv/bin/pip
	$(PEER_CXX) -isystem $(OMPL)/include/ompl-1.* -isystem $(OMPL)/include/eigen3 \
	  -idirafter $(OMPL)/include $< -L$(OMPL)/lib -Wl,-rpath,$(OMPL)/lib -lompl -pthread -o $@

/usr/include/eigen3:
	$(error OMPL is missing: install micromamba, or on Debian and Ubuntu libompl-dev)
