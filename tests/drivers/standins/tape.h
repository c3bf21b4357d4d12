/* What the stand-ins for the vendor libraries share: a tape of frames, and a panel that the test controls.
   Both are in one file, which the test and the stand-in map into memory. rig.py has the same layout. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PLUGGED, UNPLUGGED, HANGING, CRASHING, UNPOWERED, IN_USE, SILENT };

typedef struct { uint64_t id; float joints[25][4]; /* x, y, z, confidence */ } TapeBody;
typedef struct { double time; float up[4]; TapeBody bodies[6]; } TapeFrame;
typedef struct {
    volatile int32_t mode, allowed, played, length; /* frames; the tape repeats */
    volatile int32_t held, misuses, flags, asked;   /* references out; calls against the rules; options; reads */
    volatile int64_t memory, handed_over;           /* resident bytes; nanoseconds on the performance counter */
    volatile int64_t passed_on;                     /* frames that had been played when the driver last asked for one */
    TapeFrame frames[];
} Panel;

static Panel *panel;
static int64_t warm; /* when the first frame can come */

#ifdef _WIN32
#include <windows.h>
#include <psapi.h>
#define EXPORT __declspec(dllexport)
static void nap(void) { Sleep(1); }
static void crash(void) { TerminateProcess(GetCurrentProcess(), 0xC0000005); }
static void *map(const char *path) {
    HANDLE file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, 7, NULL, OPEN_EXISTING, 0, NULL);
    return MapViewOfFile(CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, 0, NULL), FILE_MAP_WRITE, 0, 0, 0);
}
static int64_t resident(void) {
    PROCESS_MEMORY_COUNTERS counters = {sizeof counters};
    GetProcessMemoryInfo(GetCurrentProcess(), &counters, sizeof counters);
    return counters.WorkingSetSize;
}
static int64_t now(void) {
    LARGE_INTEGER count, rate;
    QueryPerformanceCounter(&count);
    QueryPerformanceFrequency(&rate);
    return count.QuadPart * (1000000000 / rate.QuadPart);
}
#else
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>
#define EXPORT
static void nap(void) { usleep(1000); }
static void crash(void) { raise(SIGSEGV); }
static void *map(const char *path) {
    int file = open(path, O_RDWR);
    return mmap(NULL, lseek(file, 0, SEEK_END), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
}
static int64_t resident(void) {
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    fscanf(file, "%*d %ld", &pages);
    fclose(file);
    return pages * sysconf(_SC_PAGESIZE);
}
static int64_t now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}
#endif

static void load_tape(void) {
    if (panel) return;
    panel = (Panel *)map(getenv("STANDIN_TAPE"));
    panel->held = 0;
    warm = getenv("STANDIN_WARM_UP") ? now() + atoi(getenv("STANDIN_WARM_UP")) * 1000000000LL : 0;
    puts("vendor libraries chatter on stdout");
    fflush(stdout);
}

static int frame_is_ready(void) { return panel->mode == PLUGGED && panel->played < panel->allowed && now() >= warm; }

/* Each request for a frame begins with this. Once hung, a call stays hung, even when the sensor is back. */
static void on_request(void) {
    panel->passed_on = panel->played;
    if (panel->mode == CRASHING) crash();
    if (panel->mode == HANGING) for (;;) nap();
}

/* The sensor's clock did not start at 0, and runs on while the tape repeats. */
static const TapeFrame *next_frame(double *seconds) {
    int index = panel->played++;
    const TapeFrame *frame = &panel->frames[index % panel->length];
    *seconds = 1000 + frame->time + index / panel->length * (panel->frames[panel->length - 1].time + 1 / 30.0);
    if (index % 500 == 0) panel->memory = resident();
    panel->handed_over = now();
    return frame;
}
