/* Stands in for libfreenect with a device attached, for what Debian's fakenect lacks: registered depth, and faults. */
#include <libfreenect.h>
#include "images.h"

static freenect_depth_cb on_depth;
static freenect_video_cb on_colour;
static int subdevices = FREENECT_DEVICE_MOTOR | FREENECT_DEVICE_CAMERA;

static freenect_frame_mode mode(int format) { return (freenect_frame_mode){256 + format, FREENECT_RESOLUTION_MEDIUM, {format}, .is_valid = 1}; }

int freenect_init(freenect_context **context, freenect_usb_context *usb) { return load_tape(), 0; }
void freenect_select_subdevices(freenect_context *context, freenect_device_flags chosen) { subdevices = chosen; }
int freenect_close_device(freenect_device *device) { return panel->held--, 0; }
int freenect_get_depth_mode_count() { return 6; }
freenect_frame_mode freenect_get_depth_mode(int index) { return mode(index); }
freenect_frame_mode freenect_find_video_mode(freenect_resolution size, freenect_video_format format) { return mode(format); }
int freenect_set_depth_mode(freenect_device *device, freenect_frame_mode set) { return panel->misuses += set.reserved != 256 + FREENECT_DEPTH_REGISTERED || !set.is_valid; }
int freenect_set_video_mode(freenect_device *device, freenect_frame_mode set) { return panel->misuses += set.reserved != 256 + FREENECT_VIDEO_RGB || !set.is_valid; }
void freenect_set_depth_callback(freenect_device *device, freenect_depth_cb callback) { on_depth = callback; }
void freenect_set_video_callback(freenect_device *device, freenect_video_cb callback) { on_colour = callback; }
int freenect_start_depth(freenect_device *device) { return 0; }
int freenect_start_video(freenect_device *device) { return 0; }

/* The later models' motor does not open without firmware. */
int freenect_open_device(freenect_context *context, freenect_device **device, int index) {
    if (index || panel->mode == UNPLUGGED || subdevices & FREENECT_DEVICE_MOTOR) return -1;
    return panel->held++, 0;
}

int freenect_process_events(freenect_context *context) {
    for (; on_request(), !frame_is_ready(); nap()) if (panel->mode == UNPLUGGED) return -1;
    const uint8_t *colour;
    const uint16_t *depth;
    next_images(&colour, &depth);
    on_depth(NULL, (void *)depth, 0), on_colour(NULL, (void *)colour, 0);
    return 0;
}
