/* xxHash is compiled in, so that nothing is linked for it. The analyser is spared its body. */
#ifndef EP_BASE_HASH_H
#define EP_BASE_HASH_H

#ifdef __clang_analyzer__
#define XXH_STATIC_LINKING_ONLY
#else
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#endif
