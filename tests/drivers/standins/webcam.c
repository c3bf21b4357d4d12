/* Preloaded, stands in for the kernel's side of /dev/video7: a YUYV webcam, for OpenCV's real Video4Linux code. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/videodev2.h>
#include <sys/stat.h>
#include "images.h"

enum { BUFFERS = 4, ROOM = 1 << 20 };
static int webcam = -1, turn;

#define REAL(name) ((int (*)())dlsym(RTLD_NEXT, #name))
static int ours(const char *path) { return !strcmp(path, "/dev/video7") && (load_tape(), panel->mode != UNPLUGGED); }
static const char *node(const char *path) { return ours(path) ? "/dev/null" : path; }
static int fail(int cause) { return errno = cause, -1; }

int access(const char *path, int mode) { return REAL(access)(node(path), mode); }
int stat(const char *path, struct stat *out) { return REAL(stat)(node(path), out); }
int __xstat(int version, const char *path, struct stat *out) { return stat(path, out); }

int open(const char *path, int flags, ...) {
    __builtin_va_list more;
    __builtin_va_start(more, flags);
    if (!ours(path)) return REAL(open)(path, flags, __builtin_va_arg(more, int));
    panel->asked++;
    webcam = memfd_create("webcam", 0); /* so that its buffers can be mapped */
    return ftruncate(webcam, BUFFERS * ROOM), webcam;
}

static int dequeue(struct v4l2_buffer *buffer, size_t size) {
    int64_t early = panel->handed_over + 30000000 - now(); /* napping all that time would cost more than the driver does */
    if (early > 0 && !frame_is_ready()) usleep(early / 1000);
    for (; on_request(), !frame_is_ready(); nap()) if (panel->mode == UNPLUGGED) return fail(ENODEV);
    const uint8_t *yuyv;
    const uint16_t *unused;
    next_images(&yuyv, &unused);
    buffer->index = turn++ % BUFFERS, buffer->bytesused = size, buffer->length = ROOM;
    pwrite(webcam, yuyv, size, buffer->index * ROOM);
    panel->handed_over = now();
    return 0;
}

int ioctl(int file, unsigned long request, void *data) {
    if (file != webcam) return REAL(ioctl)(file, request, data);
    unsigned columns = images()->columns, rows = images()->rows, size = 2 * columns * rows;
    struct v4l2_buffer *buffer = data;
    switch ((unsigned)request) {
    case VIDIOC_QUERYCAP:
        *(struct v4l2_capability *)data = (struct v4l2_capability){.capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_STREAMING};
        return 0;
    case VIDIOC_S_FMT:
        if (panel->mode == IN_USE) return fail(EBUSY);
    case VIDIOC_G_FMT: /* whatever is asked for, a webcam answers with what it has */
        ((struct v4l2_format *)data)->fmt.pix = (struct v4l2_pix_format){columns, rows, V4L2_PIX_FMT_YUYV, V4L2_FIELD_NONE, 2 * columns, size};
        return 0;
    case VIDIOC_REQBUFS: case VIDIOC_S_PARM: case VIDIOC_G_PARM: case VIDIOC_QBUF: case VIDIOC_STREAMON: case VIDIOC_STREAMOFF:
        return 0;
    case VIDIOC_QUERYBUF:
        return buffer->length = ROOM, buffer->m.offset = buffer->index * ROOM, 0;
    case VIDIOC_DQBUF:
        return dequeue(buffer, size);
    }
    return fail(EINVAL);
}
