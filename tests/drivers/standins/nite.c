/* Stands in for libNiTE2.so 2.2: the user tracker of NiteCAPI.h, with the structures of NiteCTypes.h. */
#include "tape.h"

typedef struct { int32_t type; float position[3], confidence, orientation[5]; } Joint;
typedef struct { int16_t id; float box[6], centre[3]; int32_t state; Joint joints[15]; int32_t skeleton, poses[4]; } User;
typedef struct {
    int32_t count; User *users; void *map; int32_t map_size[3]; void *depth;
    uint64_t microseconds; int32_t index; float floor_confidence, floor_point[3], floor_normal[3];
} Frame;
typedef struct { int32_t major, minor, maintenance, build; } Version;
_Static_assert(sizeof(User) == 664 && sizeof(Frame) == 88, "NiTE 2.2's sizes");

enum { VISIBLE = 1, NEW = 2, LOST = 4 };
static int known[64], tracking[64], from_file, from_kinect2;

/* NiTE calls the OpenNI2 that it is linked to, which has to be the one that the program has set up. */
int oniDeviceOpen(const char *uri, void **device), oniDeviceGetInfo(void *device, char *info);

int niteInitialize(void) { load_tape(); return 0; }
Version niteGetVersion(void) { return (Version){2, 2, 0, 11}; }
int niteStartSkeletonTracking(void *tracker, int16_t id) { return (tracking[id] = known[id]) ? 0 : 2; }

static int track(void *device, void **out) {
    char info[772];
    if (oniDeviceGetInfo(device, info) || access("NiTE2/s.dat", R_OK)) return 1;
    from_file = strstr(info, ".oni") != NULL, from_kinect2 = strstr(info, "freenect2://") != NULL;
    return *out = panel, 0;
}

int niteInitializeUserTracker(void **out) {
    void *device;
    return oniDeviceOpen(NULL, &device) || track(device, out);
}

int niteInitializeUserTrackerByDevice(char *device, void **out) {
    return track(*(void **)(device + 8), out); /* the handle, inside the C++ object */
}

/* A v2 sees the point at this pixel, which NiTE turns back into a point by the optics that the bridge reports. */
static void misplace(float *point) {
    float column = 256 + 365.5 * point[0] / point[2], row = 206 - 365.5 * point[1] / point[2];
    point[0] = (column / 640 - 0.5) * point[2] * 1.1200, point[1] = (0.5 - row / 480) * point[2] * 0.8407;
}

/* A user is announced as new, and has no skeleton until tracking has been asked for. */
static void add_user(Frame *frame, int id, int state, const TapeBody *body) {
    User *user = &frame->users[frame->count++];
    user->id = id, user->state = state, user->skeleton = tracking[id] ? 2 : 0;
    for (int joint = 0; body && joint < 15; joint++) {
        const float *from = body->joints[joint];
        user->joints[joint] = (Joint){joint, {1000 * from[0], 1000 * from[1], 1000 * from[2]}, from[3]};
        if (from_kinect2) misplace(user->joints[joint].position);
    }
}

int niteReadUserTrackerFrame(void *tracker, Frame **out) {
    panel->asked++;
    while (on_request(), !frame_is_ready()) nap(); /* there is no timeout, and an unplug hangs it */
    double seconds;
    const TapeFrame *from = next_frame(&seconds);
    Frame *frame = *out = calloc(1, sizeof *frame);
    frame->users = calloc(12, sizeof(User));
    frame->microseconds = from_file ? from->time * 1e6 + 0.5 : panel->played * 33369ULL; /* a file starts again */
    frame->floor_confidence = from->up[1] > 0;
    memcpy(frame->floor_normal, from->up, sizeof frame->floor_normal);
    if (from_kinect2) { /* a level floor seems to rise with the distance */
        float near[3] = {0, -1, 2}, far[3] = {0, -1, 3};
        misplace(near), misplace(far);
        frame->floor_normal[2] = near[1] - far[1];
    }
    int present[64] = {0};
    for (const TapeBody *body = from->bodies; body < from->bodies + 6; body++) {
        if (body->id) add_user(frame, body->id, VISIBLE | NEW * !known[body->id], body);
        present[body->id] = body->id != 0;
    }
    for (int id = 0; id < 64; id++) {
        if (known[id] && !present[id]) add_user(frame, id, LOST, NULL), tracking[id] = 0;
        known[id] = present[id];
    }
    panel->held++;
    return 0;
}

int niteUserTrackerFrameAddRef(void *tracker, Frame *frame) { return panel->held++, 0; }

int niteUserTrackerFrameRelease(void *tracker, Frame *frame) {
    memset(frame->users, 0xFF, 12 * sizeof(User)); /* whatever was not copied is gone */
    free(frame->users), free(frame);
    return panel->held--, 0;
}

void niteShutdownUserTracker(void *tracker) { crash(); } /* as NiTE 2.2 does */

/* The bindings look up every function of the API when they load. */
#define UNUSED(name) int nite##name(void) { return panel->misuses++, 1; }
UNUSED(Shutdown) UNUSED(StopSkeletonTracking) UNUSED(IsSkeletonTracking) UNUSED(SetSkeletonSmoothing)
UNUSED(GetSkeletonSmoothing) UNUSED(StartPoseDetection) UNUSED(StopPoseDetection) UNUSED(StopAllPoseDetection)
UNUSED(RegisterUserTrackerCallbacks) UNUSED(UnregisterUserTrackerCallbacks) UNUSED(ShutdownHandTracker)
UNUSED(StartHandTracking) UNUSED(StopHandTracking) UNUSED(StopAllHandTracking) UNUSED(SetHandSmoothingFactor)
UNUSED(GetHandSmoothingFactor) UNUSED(RegisterHandTrackerCallbacks) UNUSED(UnregisterHandTrackerCallbacks)
UNUSED(ReadHandTrackerFrame) UNUSED(HandTrackerFrameAddRef) UNUSED(HandTrackerFrameRelease)
UNUSED(StartGestureDetection) UNUSED(StopGestureDetection) UNUSED(StopAllGestureDetection)
UNUSED(ConvertJointCoordinatesToDepth) UNUSED(ConvertDepthCoordinatesToJoint) UNUSED(ConvertHandCoordinatesToDepth)
UNUSED(ConvertDepthCoordinatesToHand) UNUSED(InitializeHandTracker) UNUSED(InitializeHandTrackerByDevice)
