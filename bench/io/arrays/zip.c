/* An archive ends with a record that points to its directory, where each file has an entry. The
 * offsets here are those of PKWARE's APPNOTE, section 4.3. */
#include "zip.h"

#include "array.h"
#include "support/macros.h"

#include <limits.h>
#include <stdlib.h>

bool zip_starts(const unsigned char *head) {
    return memcmp(head, "PK\3\4", 4) == 0 || memcmp(head, "PK\5\6", 4) == 0;
}

#ifdef HAVE_ZLIB
#define ZLIB_CONST
#include <zlib.h>

enum { END_BYTES = 22, LOCATOR_BYTES = 20, ENTRY_BYTES = 46, HEADER_BYTES = 30 };
enum { STORED = 0, DEFLATED = 8, ENCRYPTED = 1, ZIP64_FIELD = 1, NAMED_FILES = 4 };

typedef struct {
    const char *path;
    const unsigned char *content;
    size_t bytes;
} Archive;

typedef struct {
    ShortString name;
    uint64_t flags, method, crc, packed_bytes, bytes, header;
} Member;

static bool holds(const Archive *archive, uint64_t at, uint64_t bytes) {
    return at <= archive->bytes && bytes <= archive->bytes - at;
}

/* 0 outside the archive. */
static uint64_t field(const Archive *archive, uint64_t at, size_t bytes) {
    return holds(archive, at, bytes) ? bits_at(archive->content + at, bytes, false) : 0;
}

static bool has_signature(const Archive *archive, uint64_t at, const char *signature) {
    return holds(archive, at, 4) && memcmp(archive->content + at, signature, 4) == 0;
}

static bool refuse_damage(const Archive *archive, Error *error) {
    return FAIL(error, EXIT_USAGE, "%s is a zip archive that is cut off or damaged", archive->path);
}

static bool find_directory(const Archive *archive, uint64_t *directory) {
    for (size_t back = END_BYTES; back <= archive->bytes && back <= END_BYTES + 0xFFFF; back++) {
        uint64_t end = archive->bytes - back, locator = end - LOCATOR_BYTES;
        if (!has_signature(archive, end, "PK\5\6"))
            continue;
        *directory = has_signature(archive, locator, "PK\6\7")
                         ? field(archive, field(archive, locator + 8, 8) + 48, 8)
                         : field(archive, end + 16, 4);
        return true;
    }
    return false;
}

/* What is too large for 32 bits stands in one of the entry's extra fields, in this order. */
static void read_zip64_fields(const Archive *archive, uint64_t at, uint64_t end, Member *member) {
    while (at < end && field(archive, at, 2) != ZIP64_FIELD)
        at += 4 + field(archive, at + 2, 2);
    uint64_t *const numbers[] = {&member->bytes, &member->packed_bytes, &member->header};
    for (size_t i = 0, taken = 0; i < COUNT_OF(numbers) && at < end; i++)
        if (*numbers[i] == UINT32_MAX)
            *numbers[i] = field(archive, at + 4 + 8 * taken++, 8);
}

/* Reads the entry at `*at`, if there is one, and moves past it. */
static bool read_entry(const Archive *archive, uint64_t *at, Member *member) {
    uint64_t entry = *at, name = entry + ENTRY_BYTES, name_bytes = field(archive, entry + 28, 2);
    if (!has_signature(archive, entry, "PK\1\2") || !holds(archive, name, name_bytes))
        return false;
    uint64_t extras = name + name_bytes, comment = extras + field(archive, entry + 30, 2);
    bool is_folder = archive->content[extras - 1] == '/';
    *member = (Member){
        .name = short_string("%.*s", is_folder ? 0 : (int)name_bytes, archive->content + name),
        .flags = field(archive, entry + 8, 2),
        .method = field(archive, entry + 10, 2),
        .crc = field(archive, entry + 16, 4),
        .packed_bytes = field(archive, entry + 20, 4),
        .bytes = field(archive, entry + 24, 4),
        .header = field(archive, entry + 42, 4)};
    read_zip64_fields(archive, extras, comment, member);
    *at = comment + field(archive, entry + 32, 2);
    return true;
}

/* Folders, and what macOS adds to an archive, do not count. */
static bool find_only_member(const Archive *archive, Member *only, Error *error) {
    uint64_t at = 0;
    if (!find_directory(archive, &at))
        return refuse_damage(archive, error);
    size_t files = 0, arrays = 0;
    LongString names = {""};
    for (Member member; read_entry(archive, &at, &member);) {
        const char *name = member.name.text, *ending = strrchr(name, '.');
        if (same(name, "[Content_Types].xml") || same(name, "META-INF/manifest.xml"))
            return FAIL(error, EXIT_USAGE, "%s is a workbook or a document; save it as CSV",
                        archive->path);
        if (same(name, "format.npy"))
            return FAIL(error, EXIT_USAGE,
                        "%s holds a SciPy sparse matrix as several arrays; save it with "
                        "scipy.io.mmwrite",
                        archive->path);
        if (!*name || starts_with(name, "__MACOSX/"))
            continue;
        if (files <= NAMED_FILES)
            APPEND(names.text, "%s%s", files ? ", " : "", files < NAMED_FILES ? name : "...");
        files++;
        arrays += ending && same(ending, ".npy");
        *only = member;
    }
    if (!has_signature(archive, at, "PK\5\6") && !has_signature(archive, at, "PK\6\6"))
        return refuse_damage(archive, error);
    if (files == 0)
        return FAIL(error, EXIT_USAGE, "%s is a zip archive with nothing in it", archive->path);
    return files == 1 ||
           FAIL(error, EXIT_USAGE,
                "%s holds %zu %s (%s), and an input is one; unzip it, and give the "
                "one that you mean",
                archive->path, files, arrays == files ? "arrays" : "files", names.text);
}

/* zlib counts in 32 bits, so it gets both sides in pieces. */
static bool inflate_all(const unsigned char *from, const Member *member, char *to) {
    z_stream stream = {.next_in = from, .next_out = (unsigned char *)to};
    int code = inflateInit2(&stream, -MAX_WBITS);
    while (code == Z_OK) {
        uint64_t input = member->packed_bytes - stream.total_in;
        uint64_t room = member->bytes - stream.total_out;
        stream.avail_in = input < UINT_MAX ? (unsigned)input : UINT_MAX;
        stream.avail_out = room < UINT_MAX ? (unsigned)room : UINT_MAX;
        code = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    return code == Z_STREAM_END && stream.total_out == member->bytes;
}

static bool unpack(const Archive *archive, const Member *member, char **content, Error *error) {
    bool stored = member->method == STORED;
    if (member->flags & ENCRYPTED || (!stored && member->method != DEFLATED))
        return FAIL(error, EXIT_USAGE, "%s is a zip archive that is %s; unzip it first",
                    archive->path,
                    member->flags & ENCRYPTED ? "encrypted" : "packed by an unusual method");
    uint64_t header = member->header;
    uint64_t at =
        header + HEADER_BYTES + field(archive, header + 26, 2) + field(archive, header + 28, 2);
    if (!has_signature(archive, header, "PK\3\4") || !holds(archive, at, member->packed_bytes) ||
        member->bytes > member->packed_bytes * (stored ? 1 : MAX_DEFLATE_RATIO))
        return refuse_damage(archive, error);
    if (!check_room(archive->path, (double)member->bytes, error))
        return false;
    if (!(*content = malloc(member->bytes + 1)))
        return FAIL_MEMORY(error);
    if (stored)
        memcpy(*content, archive->content + at, member->bytes);
    return ((stored || inflate_all(archive->content + at, member, *content)) &&
            crc32_z(0, (unsigned char *)*content, member->bytes) == member->crc) ||
           refuse_damage(archive, error);
}

bool zip_unpack(Source *source, char **content, size_t *bytes, Error *error) {
    char *packed = NULL;
    Archive archive = {.path = source->path};
    Member member = {0};
    *content = NULL;
    if (!source_read_all(source, SIZE_MAX / 4, &packed, &archive.bytes, error))
        return false;
    archive.content = (const unsigned char *)packed;
    bool unpacked =
        find_only_member(&archive, &member, error) && unpack(&archive, &member, content, error);
    *bytes = member.bytes;
    free(packed);
    return unpacked;
}
#else
bool zip_unpack(Source *source, char **content, size_t *bytes, Error *error) {
    *content = NULL;
    *bytes = 0;
    return FAIL(error, EXIT_USAGE,
                "%s is a zip archive, and this build has no zlib; install zlib1g-dev and build "
                "again, or unzip it",
                source->path);
}
#endif
