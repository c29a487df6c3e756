#include "cli/cli.h"

#include <charconv>

#include "lang/file.h"
#include "targets/listing.h"

namespace gridloom {
namespace {

constexpr int kFailed = 1;
constexpr int kMisused = 2;

constexpr std::string_view kHelp = R"(Usage: gridloom [options] FILE

Compiles a kernel in a JavaScript file, which is read and never run, as are the files that it imports
by relative paths. FILE may be - for standard input.

  -t, --target NAME    ir, wgsl (the default), msl, cuda or hip
  -k, --kernel NAME    which kernel, if the file has several
  -o, --output FILE    where to write, in place of standard output
      --json           write the code with its entry point, arguments, workgroup and line map
      --backward       compile the kernel that gives its gradients
      --after PASS     write the IR after elaborate, promote, snap, gradient, predicate, vectorise,
                       hoist, simplify, scalarise, unroll, views, privatise, specials, memory,
                       legalise, positions, structure or finish
      --axes N         the axes of the launch: 1 (the default), 2 or 3
      --up-to N        promise that every count, size and whole launch value is from 1 to N
      --without NAME   emulate subgroups, f16, packedDot or matrices; may be repeated
  -h, --help
  -v, --version

Exits with 0 on success, 1 for a mistake in the kernel or a file that cannot be used, and 2 for a
mistake in the options.
)";

struct Options {
  Request request;
  std::string input;
  std::string output = "-";
  std::string kernel;
  bool wantsJson = false;
  bool isBackward = false;
  std::string reply; // In place of compiling.
};

Failure misuse(std::initializer_list<Piece> message) { return failure(code::kArgument, message); }

Result<void> setLimit(Request& request, const std::string& value) {
  const auto [end, problem] =
      std::from_chars(value.data(), value.data() + value.size(), request.upTo);
  if (problem == std::errc{} && end == value.data() + value.size() && request.upTo != 0) return {};
  return misuse({"--up-to must be a whole number from 1 up, not '", value, "'."});
}

Result<void> setOption(Options& options, std::string_view name, const std::string& value) {
  Request& request = options.request;
  if (name == "-t" || name == "--target") request.target = value;
  else if (name == "-k" || name == "--kernel") options.kernel = value;
  else if (name == "-o" || name == "--output") options.output = value;
  else if (name == "--after") request.after = value;
  else if (name == "--axes") request.axes = value.size() == 1 ? value[0] - '0' : 0;
  else if (name == "--up-to") return setLimit(request, value);
  else if (name != "--without") return misuse({"There is no option '", name, "'."});
  else if (value == "subgroups") request.features.subgroups = false;
  else if (value == "f16") request.features.halves = false;
  else if (value == "packedDot") request.features.packedDot = false;
  else if (value == "matrices") request.features.matrices = false;
  else if (!value.empty())
    return misuse(
        {"There is no feature '", value, "'. Name subgroups, f16, packedDot or matrices."});
  if (value.empty()) return misuse({name, " needs a value."});
  if (request.axes < 1 || request.axes > 3)
    return misuse({"--axes must be 1, 2 or 3, not '", value, "'."});
  return {};
}

Result<Options> parseOptions(std::span<const std::string> arguments) {
  Options options;
  bool hasOptions = true;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::string& argument = arguments[i];
    if (!hasOptions || !argument.starts_with('-') || argument == "-") {
      if (!options.input.empty())
        return misuse(
            {"Two files were given, '", options.input, "' and '", argument, "'. Give one."});
      options.input = argument;
    } else if (argument == "--") {
      hasOptions = false;
    } else if (argument == "-h" || argument == "--help") {
      options.reply = kHelp;
    } else if (argument == "-v" || argument == "--version") {
      options.reply = "gridloom " GRIDLOOM_VERSION "\n";
    } else if (argument == "--json") {
      options.wantsJson = true;
    } else if (argument == "--backward") {
      options.isBackward = true;
    } else {
      const size_t equals = argument.find('=');
      const std::string value = equals != std::string::npos ? argument.substr(equals + 1)
                                : ++i < arguments.size()    ? arguments[i]
                                                            : "";
      if (Result<void> set = setOption(options, argument.substr(0, equals), value); !set)
        return Failure(set.error());
    }
  }
  if (!options.reply.empty()) return options;
  if (options.input.empty()) return misuse({"No file was given."});
  if (options.output == options.input && options.input != "-")
    return misuse({"The output would replace '", options.input, "'. Name another file."});
  return options;
}

// As compilers word it: "file:line:column: error: message", and then the line with its caret.
std::string diagnostic(const std::string& path, const Error& error) {
  std::string_view file = path == "-" ? "<stdin>" : std::string_view(path);
  if (error.line == 0) return concat({file, ": error: ", error.message, "\n"});
  std::string_view message = error.message;
  const std::string place = concat({", column ", error.column, ": "});
  message.remove_prefix(message.find(place) + place.size());
  const size_t frameEnd = message.rfind(error.frame) + error.frame.size();
  constexpr std::string_view kImported = "\n\nThat is at ";
  if (const std::string_view rest = message.substr(frameEnd); rest.starts_with(kImported))
    file = rest.substr(0, rest.rfind(':')).substr(kImported.size());
  return concat({file, ":", error.line, ":", error.column, ": error: ",
                 message.substr(0, frameEnd - error.frame.size() - 1), error.frame, "\n"});
}

Result<std::string> compileText(const std::string& text, const Options& options,
                                const Console& console) {
  const auto list = [&](const Kernel& kernel) {
    return compile(kernel, options.request).transform([&](const Program& program) {
      return options.wantsJson ? describeInJson(kernel, program, true) : program.code;
    });
  };
  return readKernelFile(text, options.kernel, {options.input, console.read})
      .and_then([&](const Kernel& kernel) {
        return options.isBackward ? backwardKernelFor(kernel, options.request.axes).and_then(list)
                                  : list(kernel);
      });
}

} // namespace

int runCommand(std::span<const std::string> arguments, const Console& console) {
  const Result<Options> options = parseOptions(arguments).and_then([](const Options& parsed) {
    return checkRequest(parsed.request).transform([&] { return parsed; });
  });
  if (!options) {
    console.complain(
        concat({"gridloom: error: ", options.error().message, "\nSee gridloom --help.\n"}));
    return kMisused;
  }
  const auto fail = [&](const std::string& path, const Error& error) {
    console.complain(diagnostic(path, error));
    return kFailed;
  };
  if (!options->reply.empty()) return console.write("-", options->reply) ? 0 : kFailed;
  const Result<std::string> result =
      console.read(options->input).and_then([&](const std::string& text) {
        return compileText(text, *options, console);
      });
  if (!result) return fail(options->input, result.error());
  const Result<void> written = console.write(options->output, *result);
  return written ? 0 : fail(options->output == "-" ? "<stdout>" : options->output, written.error());
}

} // namespace gridloom
