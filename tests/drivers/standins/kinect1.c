/* Stands in for Kinect10.dll: INuiSensor's skeleton calls, as NuiSensor.h and NuiSkeleton.h lay them out. */
#include "tape.h"

typedef struct {
    int32_t state; uint32_t id, enrolment, user; float centre[4], joints[20][4]; int32_t joint_states[20], clipped;
} Body;
typedef struct { int64_t ms; uint32_t number, flags; float floor[4], gravity[4]; Body bodies[6]; } Frame;
_Static_assert(sizeof(Body) == 436 && sizeof(Frame) == 2664, "the SDK's sizes");

static int initialised, enabled, uses;

static HRESULT release(void *self) { return --panel->held; }
static HRESULT status(void *self) { return panel->mode == UNPLUGGED ? 0x83010014 : panel->mode == UNPOWERED ? 0x8301027F : 0; }
static HRESULT initialise(void *self, uint32_t flags) { return panel->mode == IN_USE ? 0x83010009 : !(initialised = (uses = flags) & 8); }
static HRESULT shut_down(void *self) { return initialised = 0; }
static HRESULT enable(void *self, void *event, uint32_t flags) { panel->flags |= flags; return !(enabled = initialised); }
static HRESULT disable(void *self) { return enabled = 0; }

/* Only the Kinect for Windows model, here sensor 1, has near mode. */
static HRESULT open_stream(void *self, int type, int size, uint32_t flags, uint32_t buffers, void *event, void **out) {
    if (type != 0 || !(uses & 1) || size < 0 || size > 2 || buffers < 1 || buffers > 4) return E_INVALIDARG;
    if (flags & 0x20000 && !(panel->flags & 1 << 8)) return 0x8301000F;
    return panel->flags |= flags, *out = &uses, 0;
}

static HRESULT next(void *self, uint32_t wait_ms, Frame *out) {
    panel->asked++;
    if (!enabled) return panel->misuses++, 0x83010002;
    for (int64_t until = now() + wait_ms * 1000000LL; on_request(), !frame_is_ready(); nap()) {
        if (panel->mode == UNPLUGGED) return 0x8007048F;
        if (now() > until) return panel->asked % 2 ? 0x83010001 : S_FALSE;
    }
    double seconds;
    const TapeFrame *frame = next_frame(&seconds);
    memset(out, 0, sizeof *out);
    out->ms = seconds * 1000 + 0.5;
    memcpy(out->floor, frame->up, sizeof out->floor);
    for (int slot = 0; slot < 6; slot++) {
        const TapeBody *from = &frame->bodies[slot];
        Body *body = &out->bodies[5 - slot];
        body->state = from->id ? 2 : slot == 5; /* someone in the distance, with a position and no joints */
        body->id = from->id ? from->id : 77;
        for (int joint = 0; joint < 20; joint++) {
            memcpy(body->joints[joint], from->joints[joint], 3 * sizeof(float));
            body->joints[joint][3] = 1;
            body->joint_states[joint] = 2 * from->joints[joint][3];
        }
    }
    return 0;
}

static void *methods[40] = {[2] = release, [3] = initialise, [4] = shut_down, [6] = open_stream, [16] = enable, [17] = disable, [19] = next, [26] = status};
static void *sensor = methods;

EXPORT HRESULT NuiCreateSensorByIndex(int index, void **out) {
    load_tape();
    if (index > 1 || panel->mode == UNPLUGGED) return 0x83010585;
    panel->flags = index << 8;
    panel->held++;
    *out = &sensor;
    return 0;
}
