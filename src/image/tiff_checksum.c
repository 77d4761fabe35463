#include "image/tiff_checksum.h"

#include <zlib.h>

enum {
    PIECE_BYTES = 1 << 14,
    SURPLUS_BYTES = 1 << 22, /* some writers fill a strip past the image's last row */
};

/* Gives zlib's last status. */
static int inflate_block(tiff_file *tiff, uint32_t block, size_t most, z_stream *stream)
{
    uint8_t stored[PIECE_BYTES], inflated[4 * PIECE_BYTES];
    uint16_t order = FILLORDER_MSB2LSB;
    TIFFGetField(tiff->tiff, TIFFTAG_FILLORDER, &order);
    uint64_t left = TIFFGetStrileByteCount(tiff->tiff, block);
    if (fseeko(tiff->file, (off_t)TIFFGetStrileOffset(tiff->tiff, block), SEEK_SET) != 0)
        return Z_ERRNO;
    int status = Z_OK;
    while (status == Z_OK && stream->total_out <= most) {
        if (stream->avail_in == 0) {
            stream->next_in = stored;
            stream->avail_in = (uInt)fread(stored, 1, EP_MIN(left, sizeof stored), tiff->file);
            left -= stream->avail_in;
            if (order == FILLORDER_LSB2MSB)
                TIFFReverseBits(stored, stream->avail_in);
        }
        stream->next_out = inflated;
        stream->avail_out = sizeof inflated;
        status = inflate(stream, Z_NO_FLUSH);
    }
    return status;
}

size_t tiff_check_deflated(tiff_file *tiff, uint32_t block, size_t size)
{
    if (tiff->trouble.status != EP_OK)
        return 0;
    z_stream stream = {0};
    int status = inflateInit2(&stream, MAX_WBITS);
    if (status == Z_OK)
        status = inflate_block(tiff, block, 2 * size + SURPLUS_BYTES, &stream);
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        ep_describe(&tiff->trouble, EP_ERROR_MEMORY, "out of memory");
    else if (status != Z_STREAM_END)
        ep_describe(&tiff->trouble, EP_ERROR_IO, "damaged TIFF: its Deflate data fails its check");
    return stream.total_out;
}
