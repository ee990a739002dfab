#include <coset/core/free_memory.hpp>
