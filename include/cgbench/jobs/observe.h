/* `observe`: why live groups are slow. */
#pragma once

#include "cgbench/call.h"

command_main observe_main;
command_main observe_report; /* of saved folders */
