/* Stands in for Kinect20.dll: the COM objects from the sensor down to a body, in the slots of Kinect.h. */
#include "tape.h"

typedef struct { void **methods; int references, slot; } Object;
typedef struct { int32_t type; float position[3]; int32_t state; } Joint;

static Object sensor, source, reader, frame, arrival, bodies[6];
static const TapeFrame *current;
static double seconds;
static HANDLE event;

static HRESULT query(Object *self, void *interface_id, void **out) { return *out = NULL, E_NOINTERFACE; }
static HRESULT add_reference(Object *self) { panel->held++; return ++self->references; }
static HRESULT release(Object *self) { panel->held--; panel->misuses += self->references < 1; return --self->references; }
static HRESULT give(Object *object, Object **out) { add_reference(*out = object); return 0; }

static HRESULT succeed(Object *self) { return 0; }
static HRESULT is_available(Object *self, uint8_t *out) { *out = panel->mode != UNPLUGGED && panel->mode != UNPOWERED; return 0; }
static HRESULT body_source(Object *self, Object **out) { return give(&source, out); }
static HRESULT open_reader(Object *self, Object **out) { return give(&reader, out); }

static DWORD WINAPI announce_frames(void *unused) {
    for (;; nap()) if (frame_is_ready()) SetEvent(event);
}

static HRESULT subscribe(Object *self, int64_t *out) {
    if (getenv("STANDIN_NO_EVENT")) return E_NOTIMPL;
    event = CreateEventA(NULL, TRUE, FALSE, NULL);
    CreateThread(NULL, 0, announce_frames, NULL, 0, NULL);
    *out = (int64_t)event;
    return 0;
}

static HRESULT event_data(Object *self, int64_t handle, Object **out) {
    panel->misuses += handle != (int64_t)event;
    if (panel->played + 1 >= panel->allowed || panel->mode != PLUGGED) ResetEvent(event);
    return give(&arrival, out);
}

static HRESULT acquire(Object *self, Object **out) {
    panel->asked++;
    on_request();
    if (panel->flags & 1) return panel->flags &= ~1, E_FAIL; /* the test spoils one frame */
    if (frame.references || !frame_is_ready()) return E_PENDING; /* no new frame while the last is held */
    current = next_frame(&seconds);
    return give(&frame, out);
}

static HRESULT refresh(Object *self, uint32_t count, Object **out) {
    if (panel->flags & 2) return panel->flags &= ~2, E_FAIL;
    for (int slot = 0; slot < 6; slot++) {
        if (!out[slot]) give(&bodies[slot], &out[slot]);
        panel->misuses += count != 6 || out[slot]->references < 1;
    }
    return 0;
}

static HRESULT floor_plane(Object *self, float *out) { memcpy(out, current->up, sizeof current->up); return 0; }
static HRESULT relative_time(Object *self, int64_t *out) { *out = seconds * 1e7 + 0.5; return 0; }

static HRESULT joints(Object *self, uint32_t count, Joint *out) {
    for (int joint = 0; joint < 25; joint++) {
        const float *from = current->bodies[self->slot].joints[joint];
        out[joint] = (Joint){joint, {from[0], from[1], from[2]}, 2 * from[3]};
    }
    return count == 25 ? 0 : E_INVALIDARG;
}

static HRESULT left_hand(Object *self, int32_t *out) { *out = 2; return 0; }  /* open */
static HRESULT right_hand(Object *self, int32_t *out) { *out = 4; return 0; } /* lasso */
static HRESULT tracking_id(Object *self, uint64_t *out) { *out = 72057594037928000ULL + current->bodies[self->slot].id; return 0; }
static HRESULT is_tracked(Object *self, uint8_t *out) { *out = current->bodies[self->slot].id != 0; return 0; }

#define METHODS(...) {[0] = query, [1] = add_reference, [2] = release, __VA_ARGS__}
static void *sensor_methods[24] = METHODS([6] = succeed, [7] = succeed, [9] = is_available, [12] = body_source);
static void *source_methods[16] = METHODS([8] = open_reader);
static void *reader_methods[16] = METHODS([3] = subscribe, [5] = event_data, [6] = acquire);
static void *frame_methods[16] = METHODS([3] = refresh, [4] = floor_plane, [5] = relative_time);
static void *arrival_methods[8] = METHODS();
static void *body_methods[24] = METHODS([3] = joints, [9] = left_hand, [11] = right_hand, [14] = tracking_id, [15] = is_tracked);

EXPORT HRESULT GetDefaultKinectSensor(Object **out) {
    load_tape();
    sensor.methods = sensor_methods, source.methods = source_methods, reader.methods = reader_methods;
    frame.methods = frame_methods, arrival.methods = arrival_methods;
    for (int slot = 0; slot < 6; slot++) bodies[slot] = (Object){body_methods, 0, slot};
    return give(&sensor, out);
}
