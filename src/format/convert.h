/* Conversion between a texel's bits and a shader's four values (functional spec 3.2), as IR builders. */
#ifndef WEFT_FORMAT_CONVERT_H
#define WEFT_FORMAT_CONVERT_H

#include "format/format.h"
#include "shader/ir/builder.h"

/* `words` hold one texel of an uncompressed format, zero-extended if it is under four bytes. Missing channels read as
 * (0, 0, 0, 1), in the format's kind of number. A depth format gives its depth, and its stencil as an integer. */
void format_unpack(IrBuilder *b, Format format, const IrValue words[4], IrValue values[4]);
/* Clamps, rounds and packs. Sets as many words as the texel has. */
void format_pack(IrBuilder *b, Format format, const IrValue values[4], IrValue words[4]);
/* For a UNORM format, the same with each channel as the float of its code: exact, and cheaper. Packing does not clamp.
 */
void format_unpack_codes(IrBuilder *b, Format format, const IrValue words[4], IrValue codes[4]);
void format_pack_codes(IrBuilder *b, Format format, const IrValue codes[4], IrValue words[4]);

/* From the sRGB codes in a word's two halves to linear light in each, out of FORMAT_LINEAR_ONE. */
enum { FORMAT_LINEAR_ONE = 255 * 128 };
IrValue format_linearize_pair(IrBuilder *b, IrValue codes);
/* What that gives for each code. False if out of memory. */
bool format_linear_table(uint16_t table[256]);

/* As format_pack and format_unpack, for one texel now, through the builder's constant folding. False if out of memory.
 */
bool format_pack_constant(Format format, const uint32_t values[4], uint32_t words[4]);
bool format_unpack_constant(Format format, const uint32_t words[4], uint32_t values[4]);
/* The bits that a shader reads from a channel that the format lacks. */
uint32_t format_missing_channel(Format format, unsigned which);

#endif
