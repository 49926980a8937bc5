/* Decodes the formats whose blocks hold several texels: BC1 to BC7 (functional spec 19.5) and the pairs (19.4). */
#ifndef WEFT_FORMAT_DECODE_H
#define WEFT_FORMAT_DECODE_H

#include "format/format.h"

#include <stddef.h>

/* The format of the texels that `format` decodes to: itself, if its blocks are single texels. */
Format format_decoded(Format format);
/* Decodes `count` blocks that lie side by side, into as many rows as a block has. `format` is not typeless. */
void format_decode(Format format, const uint8_t *blocks, uint32_t count, uint8_t *texels, size_t row_pitch);

#endif
