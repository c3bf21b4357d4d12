/* record_oni FILE: a real .oni file, of the real OpenNI2's dummy device. */
#include <OniCAPI.h>
#include <unistd.h>

int main(int count, char **arguments) {
    OniDeviceHandle device;
    OniStreamHandle depth;
    OniRecorderHandle recorder;
    int failed = oniInitialize(ONI_API_VERSION) || oniDeviceOpen("Dummy", &device)
        || oniDeviceCreateStream(device, ONI_SENSOR_DEPTH, &depth) || oniStreamStart(depth)
        || oniCreateRecorder(arguments[1], &recorder) || oniRecorderAttachStream(recorder, depth, 0)
        || oniRecorderStart(recorder);
    if (!failed) usleep(400000), oniRecorderStop(recorder), oniRecorderDestroy(&recorder);
    _exit(failed); /* oniShutdown crashes once the dummy device has streamed */
}
