// What the subcommands write to standard output. Each throws if it cannot.
#pragma once

#include "cli/commands.hpp"

namespace blockwise::cli {

void print_info(const Input& input, bool as_json);
void print_verdict(const Verdict& verdict, bool as_json);
void print_survey(const std::vector<SurveyRow>& rows, bool as_json);
void print_hdf5_options(double bound, bool write_once, bool as_json);

} // namespace blockwise::cli
