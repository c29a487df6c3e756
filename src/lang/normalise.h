// Rewrites of the tree that have to know what each name means. They bring what ES5 output makes of
// loops and classes back within reach of the elaborator.
#pragma once

#include "lang/ast.h"

namespace gridloom {

void normalise(Ast& ast);

} // namespace gridloom
