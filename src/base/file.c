/* Writing whole files. */
#include "base/file.h"

#include "base/system.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { LONGEST_PATH = 4096 };

#ifdef _WIN32
#include <direct.h>
#include <windows.h>

static const char separators[] = "/\\";

static void make_folder(const char *path) { _mkdir(path); }

static bool move_over(const char *from, const char *to) {
    errno = EACCES;
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING);
}
#else
static const char separators[] = "/";

static void make_folder(const char *path) { mkdir(path, 0777); }
static bool move_over(const char *from, const char *to) { return !rename(from, to); }
#endif

static bool write_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) return false;
    bool written = !size || fwrite(data, size, 1, file) == 1;
    return !fclose(file) && written;
}

static bool fits(int length) {
    if (length < LONGEST_PATH) return true;
    errno = ENAMETOOLONG;
    return false;
}

bool file_replace(const char *path, const void *data, size_t size) {
    /* A device or a pipe is written to, and not replaced. */
    struct stat status;
    if (!stat(path, &status) && !S_ISREG(status.st_mode)) return write_file(path, data, size);

    char draft[LONGEST_PATH];
    if (!fits(snprintf(draft, sizeof draft, "%s.%llx", path, (unsigned long long)system_nanoseconds()))) return false;
    if (write_file(draft, data, size) && move_over(draft, path)) return true;
    int cause = errno;
    remove(draft);
    errno = cause;
    return false;
}

bool folder_create(const char *path) {
    char part[LONGEST_PATH];
    if (!fits(snprintf(part, sizeof part, "%s/", path))) return false;
    for (char *end = part + 1; (end = strpbrk(end, separators)); end++) {
        char separator = *end;
        *end = 0;
        errno = 0;
        make_folder(part);
        *end = separator;
    }
    return !errno || errno == EEXIST;
}
