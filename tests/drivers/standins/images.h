/* For the stand-ins that give images: after the panel, the tape holds their size, and then colour and depth in turn. */
#include "tape.h"

typedef struct { int32_t columns, rows; uint8_t pixels[]; } Images;

static Images *images(void) { return (Images *)panel->frames; }

static void next_images(const uint8_t **colour, const uint16_t **millimetres) {
    size_t count = images()->columns * images()->rows;
    *colour = images()->pixels + 5 * count * (panel->played++ % panel->length);
    *millimetres = (const uint16_t *)(*colour + 3 * count);
    panel->handed_over = now();
}
