/* A driver for the real OpenNI2. By default it behaves like a PrimeSense sensor, which mirrors its images and says so.
   With STANDIN_KINECT2 it behaves like libfreenect2's bridge, which mirrors them and says that it does not, pastes
   512 x 424 pixels of depth into 640 x 480, reports a Kinect v1's optics, and needs a display or another pipeline. */
#include <Driver/OniDriverAPI.h>
#include <thread>
#include "images.h"
using namespace oni::driver;

static const bool kinect2 = getenv("STANDIN_KINECT2");
static bool registered;

struct Stream : StreamBase {
    OniSensorType type;
    OniVideoMode mode;
    int bytes;
    volatile bool running = false;
    Stream(OniSensorType type, OniPixelFormat format, int bytes) : type(type), mode{format, 640, 480, 30}, bytes(bytes) {}

    OniStatus start();
    void stop() { running = false; }
    template <class T> OniStatus give(T value, void *data, int *size) { return *(T *)data = value, *size = sizeof value, ONI_STATUS_OK; }
    OniBool isPropertySupported(int name) { return name <= ONI_STREAM_PROPERTY_MIRRORING; }
    OniStatus getProperty(int name, void *data, int *size) {
        switch (name) {
        case ONI_STREAM_PROPERTY_VIDEO_MODE: return give(mode, data, size);
        case ONI_STREAM_PROPERTY_CROPPING: return give(OniCropping{}, data, size);
        case ONI_STREAM_PROPERTY_STRIDE: return give(bytes * mode.resolutionX, data, size);
        case ONI_STREAM_PROPERTY_MAX_VALUE: return give(10000, data, size);
        case ONI_STREAM_PROPERTY_MIRRORING: return give<OniBool>(!kinect2, data, size);
        case ONI_STREAM_PROPERTY_HORIZONTAL_FOV: return give(kinect2 ? 1.082f : 0.956f, data, size);
        case ONI_STREAM_PROPERTY_VERTICAL_FOV: return give(kinect2 ? 0.848f : 0.741f, data, size);
        }
        return ONI_STATUS_NOT_SUPPORTED;
    }

    void send(const void *pixels, int index) {
        OniFrame *frame = getServices().acquireFrame();
        frame->sensorType = type, frame->videoMode = mode, frame->frameIndex = index, frame->timestamp = index * 33369ULL;
        frame->width = mode.resolutionX, frame->height = mode.resolutionY, frame->stride = bytes * frame->width;
        frame->croppingEnabled = frame->cropOriginX = frame->cropOriginY = 0;
        memset(frame->data, 0, frame->dataSize);
        int columns = images()->columns;
        for (int row = 0; registered && row < images()->rows; row++)
            for (int column = 0; column < columns; column++)
                memcpy((char *)frame->data + row * frame->stride + bytes * column,
                       (const char *)pixels + bytes * (row * columns + columns - 1 - column), bytes);
        raiseNewFrame(frame);
        getServices().releaseFrame(frame);
    }
};

static Stream colour(ONI_SENSOR_COLOR, ONI_PIXEL_FORMAT_RGB888, 3), depth(ONI_SENSOR_DEPTH, ONI_PIXEL_FORMAT_DEPTH_1_MM, 2);

/* An unplugged sensor only falls silent. */
static void play() {
    for (int index = 1; colour.running && depth.running; nap()) {
        if (on_request(), !frame_is_ready()) continue;
        const uint8_t *rgb;
        const uint16_t *millimetres;
        next_images(&rgb, &millimetres);
        depth.send(millimetres, index), colour.send(rgb, index), index++;
    }
}

OniStatus Stream::start() {
    running = true;
    if (colour.running && depth.running) std::thread(play).detach();
    return ONI_STATUS_OK;
}

struct Device : DeviceBase {
    OniSensorInfo sensors[2] = {{ONI_SENSOR_COLOR, 1, &colour.mode}, {ONI_SENSOR_DEPTH, 1, &depth.mode}};
    OniStatus getSensorInfoList(OniSensorInfo **out, int *count) { return *out = sensors, *count = 2, ONI_STATUS_OK; }
    StreamBase *createStream(OniSensorType type) { return type == ONI_SENSOR_COLOR ? &colour : &depth; }
    void destroyStream(StreamBase *) {}
    OniStatus setProperty(int name, const void *data, int) {
        if (name != ONI_DEVICE_PROPERTY_IMAGE_REGISTRATION) return ONI_STATUS_NOT_SUPPORTED;
        registered = *(const int *)data == ONI_IMAGE_REGISTRATION_DEPTH_TO_COLOR;
        if (kinect2) colour.mode.resolutionX = 512, colour.mode.resolutionY = 424;
        return ONI_STATUS_OK;
    }
};

struct Driver : DriverBase {
    using DriverBase::DriverBase;
    OniStatus initialize(DeviceConnectedCallback found, DeviceDisconnectedCallback gone, DeviceStateChangedCallback changed, void *cookie) {
        DriverBase::initialize(found, gone, changed, cookie);
        load_tape();
        static OniDeviceInfo info;
        strcpy(info.uri, kinect2 ? "freenect2://0?serial=1" : "standin://0");
        if (panel->mode != UNPLUGGED) deviceConnected(&info); /* nor is one listed that may not be opened */
        return ONI_STATUS_OK;
    }
    DeviceBase *deviceOpen(const char *, const char *) {
        if (kinect2 && !getenv("DISPLAY") && !getenv("LIBFREENECT2_PIPELINE")) exit(-1);
        return new Device;
    }
    void deviceClose(DeviceBase *) {}
    void shutdown() {}
};

#define XN_NEW(type, argument) new type(argument)
#define XN_DELETE(pointer) delete pointer
ONI_EXPORT_DRIVER(Driver)
