# The benchmarks of docs/performance.md. Both print Markdown, and honour ENGRAM_SIMD.
#
#   make deps-bench                 installs the peers; YOLO needs micromamba
#   make bench                      each kind of work beside a peer
#     DATA=DIR                      adds the rows of DIR/pictograms, and of DIR/gtsdb beside YOLO
#     GTSRB=DIR                     adds the photo rows; DIR holds Train, Test and Test.csv
#     ROWS='hamming art1'           only some of: hopfield http hamming art1 photo photo_growth
#                                   batch frames workers latency
#   make bench-scale                time and memory at the usual size, and at ten times it
#     ROWS='neurons models'         only some of: neurons patterns hamming million art1 art2
#                                   examples models batch crops frame svg png drive dataset record

BENCH_PACKAGES := curl wrk libopenblas0 python3-faiss python3-opencv python3-pil \
                  python3-requests python3-scipy python3-sklearn
YOLO_TOOLS ?= $(abspath build/yolo)
BENCH_PARTS := art1 hamming hopfield photo popcount_loop service
BENCH = OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 PYTHONDONTWRITEBYTECODE=1 $(PYTHON)

.PHONY: deps-bench bench bench-scale
deps-bench:
	$(AS_ROOT) apt-get update -q
	$(AS_ROOT) env DEBIAN_FRONTEND=noninteractive apt-get install -q -y --no-install-recommends \
	    $(BENCH_PACKAGES)
	micromamba create -q -y -p $(YOLO_TOOLS) -c conda-forge \
	    ultralytics pytorch-cpu torchvision onnx onnxruntime

bench: $(BUILD)/engramd $(BUILD)/libbench.so
	@$(BENCH) tests/bench/bench.py --build $(BUILD) $(if $(DATA),--data '$(DATA)') \
	    $(if $(GTSRB),--gtsrb '$(GTSRB)') $(addprefix --row ,$(ROWS)) \
	    $(addprefix --yolo-python ,$(wildcard $(YOLO_TOOLS)/bin/python))

bench-scale: $(BUILD)/engramd
	@$(BENCH) tests/bench/scale.py --build $(BUILD) $(addprefix --row ,$(ROWS))

# Always compiled afresh, since its flags follow the CPU and ENGRAM_SIMD.
.PHONY: tests/bench/popcount_loop.c
$(BUILD)/tests/bench/popcount_loop.o: override CFLAGS = -O3 -march=native \
                                          $(if $(filter avx2,$(ENGRAM_SIMD)),-mno-avx512f)

$(BUILD)/libbench.so: $(BENCH_PARTS:%=$(BUILD)/tests/bench/%.o) $(BUILD)/libserver.a \
                      $(BUILD)/libengram.a
	@echo "  LD $@"
	@$(LINK) -shared -Wl,-Bsymbolic -o $@ $^ $(SERVER_LIBS)
