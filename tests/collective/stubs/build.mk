# The test libraries, laid out as installations are. Both builds load the same ones. `old` lacks the newer calls.

STUB_FOLDER := tests/collective/stubs
STUB_SOURCES := $(wildcard $(STUB_FOLDER)/*.c)
STUB_HEADERS := $(wildcard $(STUB_FOLDER)/*.h)
STUB_DEVICE := $(addprefix $(STUB_FOLDER)/,control.c exchange.c memory.c numbers.c stream.c)
STUBS := $(addprefix build/stubs/ascend/lib64/,libacl_rt.so libhccl.so libmsprofiler.so) \
	$(addprefix build/stubs/ascend-old/lib64/,libascendcl.so libhccl.so) \
	$(foreach version,cuda cuda-old,$(addprefix build/stubs/$(version)/lib64/,libcudart.so.12 libnccl.so.2))

.PHONY: stubs
stubs: $(STUBS)

build/stubs/ascend/lib64/libacl_rt.so build/stubs/ascend-old/lib64/libascendcl.so: $(STUB_FOLDER)/acl.c $(STUB_DEVICE)
build/stubs/ascend/lib64/libhccl.so: $(STUB_FOLDER)/hccl.c build/stubs/ascend/lib64/libacl_rt.so
build/stubs/ascend/lib64/libmsprofiler.so: $(STUB_FOLDER)/msprofiler.c build/stubs/ascend/lib64/libacl_rt.so
build/stubs/ascend-old/lib64/libhccl.so: $(STUB_FOLDER)/hccl.c build/stubs/ascend-old/lib64/libascendcl.so
build/stubs/cuda/lib64/libcudart.so.12 build/stubs/cuda-old/lib64/libcudart.so.12: $(STUB_FOLDER)/cudart.c $(STUB_DEVICE)
build/stubs/cuda/lib64/libnccl.so.2: $(STUB_FOLDER)/nccl.c build/stubs/cuda/lib64/libcudart.so.12
build/stubs/cuda-old/lib64/libnccl.so.2: $(STUB_FOLDER)/nccl.c build/stubs/cuda-old/lib64/libcudart.so.12

# They define the vendors' functions, for which no prototypes are at hand.
$(STUBS): $(STUB_HEADERS)
	@mkdir -p $(@D)
	@$(CC) -std=c11 -D_GNU_SOURCE $(WARNINGS) -Wno-missing-prototypes $(if $(findstring -old,$@),-DSTUB_OLD) -O1 -g \
		-pthread -fPIC -shared -Wl,-soname,$(@F),-rpath,'$$ORIGIN' $(filter-out %.h,$^) -lm -o $@
