/* Decodes one block of BC6H or BC7 to its sixteen texels, in rows. */
#ifndef WEFT_FORMAT_BPTC_H
#define WEFT_FORMAT_BPTC_H

#include <stdbool.h>
#include <stdint.h>

void bptc_decode_bc6h(const uint8_t *block, bool is_signed, uint16_t halves[16][4]);
void bptc_decode_bc7(const uint8_t *block, uint8_t texels[16][4]);

#endif
