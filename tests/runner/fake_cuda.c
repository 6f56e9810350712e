// A test device: a driver library that runs no code. A kernel's name says what its launch does, and a counter
// stands in for the clock. It lets the real worker and supervisor be tested with no GPU.
#define _GNU_SOURCE
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef uint64_t u64;
static int fault, last_was_wrong;
static double clock_us;

#define NOTHING(name) int name() { return fault; }
NOTHING(cuInit) NOTHING(cuDevicePrimaryCtxRetain) NOTHING(cuCtxSetCurrent) NOTHING(cuStreamCreate)
NOTHING(cuCtxSynchronize) NOTHING(cuModuleLoad) NOTHING(cuModuleUnload) NOTHING(cuFuncSetAttribute)
NOTHING(cuMemCreate) NOTHING(cuMemRelease) NOTHING(cuMemSetAccess) NOTHING(cuMemMap) NOTHING(cuMemUnmap)
#define ANSWER(name, parameters, body) int name parameters { body; return fault; }

// FAKE_CARDS has a letter a card, which is its model.
static const char* cards() { return getenv("FAKE_CARDS"); }
static void* reserve(u64 bytes) {
    return mmap(0, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

ANSWER(cuDriverGetVersion, (int* version), *version = getenv("FAKE_DRIVER") ? atoi(getenv("FAKE_DRIVER")) : 13000)
ANSWER(cuDeviceGetCount, (int* count), *count = strlen(cards()))
ANSWER(cuDeviceGet, (int* device, int ordinal), *device = ordinal)
ANSWER(cuDeviceGetName, (char* name, int room, int device), snprintf(name, room, "Test %c", cards()[device]))
ANSWER(cuDeviceGetUuid_v2, (char* uuid, int device), memset(uuid, device, 16))
ANSWER(cuDeviceTotalMem_v2, (u64* bytes), *bytes = 64 << 20)
ANSWER(cuMemGetInfo_v2, (u64* spare, u64* total), *spare = *total = 64 << 20)
// Compute capability 9.0, and 1,024 of everything else.
ANSWER(cuDeviceGetAttribute, (int* value, int which), *value = which == 75 ? 9 : which == 76 ? 0 : 1024)
ANSWER(cuFuncGetAttribute, (int* value, int which), *value = which == 0 ? 1024 : 0)
ANSWER(cuOccupancyMaxActiveBlocksPerMultiprocessor, (int* blocks), *blocks = 1)
ANSWER(cuMemAlloc_v2, (void** at, u64 bytes), *at = malloc(bytes))
ANSWER(cuMemHostAlloc, (void** at, u64 bytes), *at = malloc(bytes))
ANSWER(cuMemHostGetDevicePointer_v2, (void** on_card, void* at), *on_card = at)
ANSWER(cuMemFree_v2, (void* at), free(at))
ANSWER(cuMemGetAllocationGranularity, (u64* bytes), *bytes = 4096)
ANSWER(cuMemAddressReserve, (void** at, u64 bytes), *at = reserve(bytes))
ANSWER(cuMemAddressFree, (void* at, u64 bytes), munmap(at, bytes))
NOTHING(cuMemsetD8Async) NOTHING(cuMemcpyDtoDAsync_v2)
ANSWER(cuMemcpyHtoDAsync_v2, (void* to, void* from, u64 bytes), memcpy(to, from, bytes))
ANSWER(cuMemcpyDtoHAsync_v2, (void* to, void* from, u64 bytes), memcpy(to, from, bytes))
ANSWER(cuEventCreate, (double** event), *event = malloc(sizeof(double)))
ANSWER(cuEventRecord, (double* event), *event = clock_us)
ANSWER(cuEventElapsedTime_v2, (float* ms, double* start, double* end), *ms = (*end - *start) / 1e3)
ANSWER(cuEventDestroy_v2, (double* event), free(event))
ANSWER(cuModuleGetFunction, (char** kernel, void* module, char* name), *kernel = strdup(name))

int cuGetErrorString(int error, const char** text) {
    *text = "a test fault";
    return 0;
}

int cuFuncGetParamInfo(const char* kernel, u64 index, u64* offset, u64* size) {
    static const struct { const char* name; u64 sizes[8]; } known[] = {
        {"warpsweep_generate", {56, 8, 40, 40}}, {"warpsweep_poison", {56, 8}}, {"warpsweep_copy_view", {56, 56}},
        {"warpsweep_compare", {8, 56, 56, 8, 8, 8, 8}}, {"warpsweep_differ", {8, 56, 56}}, {"warpsweep_log", {8, 56}},
        {"warpsweep_gate", {8, 8, 8}}, {"warpsweep_copy", {8, 8, 8}}, {"warpsweep_tick", {8}}, {"warpsweep_empty", {0}},
        {"warpsweep_", {8, 8}}, {"", {8, 8, 4}}};
    int at = 0;
    while (!strstr(kernel, known[at].name)) ++at;
    return (*size = known[at].sizes[index]) == 0;
}

int cuLaunchKernel(const char* kernel, int x, int y, int z, int block, int by, int bz, int shared, void* stream, u64*** args) {
    static int launches;
    clock_us += strstr(kernel, "slow") ? 20 : 10;
    if (strstr(kernel, "warpsweep_tick")) (*args[0])[0] = 32;
    if (strstr(kernel, "warpsweep_compare")) {
        u64* tally = *args[0];
        tally[6] = 1, tally[2] = last_was_wrong, tally[5] = 0;
    }
    if (strstr(kernel, "warpsweep_")) return fault;

    last_was_wrong = strstr(kernel, "wrong") != 0;
    if (strstr(kernel, "bad_address")) fault = 700;
    if (strstr(kernel, "traps") || (strstr(kernel, "fails_late") && ++launches > 4)) fault = 719;
    if (strstr(kernel, "aborts")) abort();
    // It waits while the file `hold` is there, and leaves its process's number where a test can find it.
    if (strstr(kernel, "waits") && access("hold", F_OK) == 0) {
        FILE* file = fopen("pid.new", "w");
        fprintf(file, "%d", getpid()), fclose(file), rename("pid.new", "pid");
        for (int ms = 0; ms < 25000 && access("hold", F_OK) == 0; ms += 10) usleep(10000);
    }
    return fault;
}
