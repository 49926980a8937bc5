/* On Windows this makes the headers after it define their GUIDs. libweft exports them all, so only a program's own
 * need defining, and a weak definition serves both. */
#include <windows.h>

#undef DEFINE_GUID
#define DEFINE_GUID WEFT_DEFINE_GUID
