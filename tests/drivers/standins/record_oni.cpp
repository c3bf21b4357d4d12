/* record_oni FILE URI FRAMES SENSOR...: a real .oni file, from the real OpenNI2's recorder. */
#include <OniCAPI.h>
#include <stdlib.h>
#include <unistd.h>

int main(int count, char **arguments) {
    OniDeviceHandle device;
    OniStreamHandle streams[2];
    OniRecorderHandle recorder;
    int registration = ONI_IMAGE_REGISTRATION_DEPTH_TO_COLOR, sensors = count - 4;
    if (oniInitialize(ONI_API_VERSION) || oniDeviceOpen(arguments[2], &device) || oniCreateRecorder(arguments[1], &recorder)) _exit(1);
    oniDeviceSetProperty(device, ONI_DEVICE_PROPERTY_IMAGE_REGISTRATION, &registration, sizeof registration);
    for (int each = 0; each < sensors; each++)
        if (oniDeviceCreateStream(device, (OniSensorType)atoi(arguments[4 + each]), &streams[each])
            || oniRecorderAttachStream(recorder, streams[each], 1)) _exit(2);
    if (oniRecorderStart(recorder)) _exit(3);
    for (int each = 0; each < sensors; each++) oniStreamStart(streams[each]);
    OniFrame *frame;
    for (int left = atoi(arguments[3]); left; left--, oniFrameRelease(frame))
        if (oniStreamReadFrame(streams[sensors - 1], &frame)) _exit(4);
    for (int each = 0; each < sensors; each++) oniStreamStop(streams[each]);
    oniRecorderStop(recorder), oniRecorderDestroy(&recorder);
    _exit(0); /* oniShutdown crashes once the dummy device has streamed */
}
