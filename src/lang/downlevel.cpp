#include "lang/downlevel.h"
#include "support/shrink.h"
#include "support/stack.h"

#include <algorithm>
#include <span>
#include <utility>

namespace gridloom {
namespace {

// Each rule is `pattern ~ replacement ~`. $a stands for one token, $0 for one number and $A for any
// run of them. What stands between << and >> is repeated for each item of the list $L.
//
// Apart from the helpers' names, a rule assumes nothing about who wrote the text: its two sides
// mean the same, or the replacement is refused.
constexpr std::string_view kRules =
    // for...of, from swc, minified or not, and from tsc
    "try{$A for(var $i=$B[Symbol.iterator](),$s;!($d=($s=$i.next()).done);$d=true)$C}"
    "catch($e){$f=true;$g=$e;}"
    "finally{try{if(!$d&&$i.return!=null){$i.return();}}finally{if($f){throw $g;}}}"
    "~{var $i,$s={value:void 0};$A for($s.value of $B)$C}~"
    "try{$A for(var $s,$i=$B[Symbol.iterator]();!($d=($s=$i.next()).done);$d=!0)$C}"
    "catch($e){$f=!0,$g=$e}"
    "finally{try{$d||null==$i.return||$i.return()}finally{if($f)throw $g}}"
    "~{var $i,$s={value:void 0};$A for($s.value of $B)$C}~"
    "try{$A for(var $i=$B,$s=$i.next();!$s.done;$s=$i.next())$C}"
    "catch($e){$f={error:$e};}"
    "finally{try{if($s&&!$s.done&&($r=$i.return))$r.call($i);}finally{if($f)throw $f.error;}}"
    "~{var $i,$s={value:void 0};$A for($s.value of $B)$C}~"
    "__values($A)~($A)~"
    // Lists
    "__read($A,$0)~($A)~"
    "__read($A)~($A)~"
    "_sliced_to_array($A,$0)~($A)~"
    "_to_array($A)~($A)~"
    "_to_consumable_array($A)~[...$A]~"
    "__spreadArray($A,$B,$C)~[...$A,...$B]~"
    // Objects
    "__assign($L)~({<<...$L,>>})~"
    "__spreadValues($L)~({<<...$L,>>})~"
    "__spreadProps($L)~({<<...$L,>>})~"
    "_object_spread($L)~({<<...$L,>>})~"
    "_object_spread_props($L)~({<<...$L,>>})~"
    "__rest($A,[$L])~(({<<$L:k=0,>>...r})=>r)($A)~"
    "__objRest($A,[$L])~(({<<$L:k=0,>>...r})=>r)($A)~"
    "_object_without_properties($A,[$L])~(({<<$L:k=0,>>...r})=>r)($A)~"
    "__publicField($A,$B,$C)~($A[$B]=$C)~"
    "__publicField($A,$B)~($A[$B]=void 0)~"
    "_define_property($A,$B,$C)~($A[$B]=$C)~"
    // Operators
    "__pow($A,$B)~(($A)**($B))~"
    "_type_of($A)~typeof($A)~";

// The parser refuses anything that nests deeper.
constexpr int kMaxDepth = 400;
// Backtracking stops here, far beyond what the tools' output needs, so that time stays linear.
constexpr size_t kStepsPerToken = 16;

bool opens(const Token& token) { return token.partner != 0; }

bool closes(const Token& token) {
  return token.kind == Token::Kind::Symbol && std::string_view(")]}").contains(token.text[0]);
}

// Rules out most text in one quick pass.
bool mayMatch(const Token& token) {
  const std::string_view text = token.text;
  return (text.size() > 4 && text[0] == '_') || text == "try";
}

const Token* after(std::string_view text, const Token* token) {
  while (token->text != text) ++token;
  return token + 1;
}

class Downleveller {
public:
  explicit Downleveller(std::span<const Token> tokens) : in_(tokens) {
    static const Result<std::vector<Token>> kTokens = tokenize(kRules);
    for (const Token* rule = kTokens->data(); rule->kind != Token::Kind::End;
         rule = after("~", after("~", rule)))
      if (rule->text[0] != '_' || isOnlyCalled(rule->text)) rules_.push_back(rule);
  }

  std::vector<Token> run() {
    rewrite(0, in_.size());
    return std::move(out_);
  }

private:
  struct Submatch {
    char name;
    size_t begin;
    size_t end;
  };

  // Otherwise the text may declare a function of that name itself.
  bool isOnlyCalled(std::string_view name) const {
    for (size_t i = 0; i < in_.size(); ++i)
      if (in_[i].text == name && (i == 0 || in_[i - 1].text == "." || in_[i + 1].text != "(" ||
                                  in_[skip(i + 1)].text == "{"))
        return false;
    return true;
  }

  size_t skip(size_t at) const { return (opens(in_[at]) ? in_[at].partner : at) + 1; }

  // Among the submatches of the innermost rule.
  Submatch* submatch(char name) {
    for (size_t i = firstSubmatch_; i < submatches_.size(); ++i)
      if (submatches_[i].name == name) return &submatches_[i];
    return nullptr;
  }

  // Returns where the match ends, or 0.
  size_t match(const Token* pattern, size_t at, size_t end) {
    for (; pattern->text != "~"; ++pattern, ++at) {
      if (at >= end) return 0;
      const char name = pattern->text[0] == '$' ? pattern->text[1] : '\0';
      if (name >= 'A' && name <= 'Z') return matchRun(pattern, at, end);
      const Submatch* earlier = name != '\0' ? submatch(name) : nullptr;
      if (name == '\0' || earlier != nullptr) {
        if (in_[at].text != (earlier != nullptr ? in_[earlier->begin] : *pattern).text) return 0;
      } else {
        if (in_[at].kind != (name == '0' ? Token::Kind::Number : Token::Kind::Word)) return 0;
        submatches_.push_back({name, at, at + 1});
      }
    }
    return at;
  }

  // Takes the shortest run that lets the rest match.
  size_t matchRun(const Token* pattern, size_t begin, size_t end) {
    const size_t count = submatches_.size();
    for (size_t at = begin; at < end && ++steps_ < kStepsPerToken * in_.size(); at = skip(at)) {
      shrink(submatches_, count);
      submatches_.push_back({pattern->text[1], begin, at});
      if (const size_t matched = match(pattern + 1, at, end)) return matched;
      if (closes(in_[at])) break;
    }
    return 0;
  }

  void rewrite(size_t at, size_t end) {
    const size_t outer = std::exchange(firstSubmatch_, submatches_.size());
    ++depth_;
    const bool canNest = depth_ < kMaxDepth && stack_.allows(depth_);
    while (at < end) {
      size_t matched = 0;
      for (const Token* rule : rules_) {
        matched = canNest ? match(rule, at, end) : 0;
        const size_t first = out_.size();
        if (matched != 0) replace(after("~", rule));
        shrink(submatches_, firstSubmatch_);
        if (matched == 0) continue;
        out_[first].startsLine = in_[at].startsLine;
        break;
      }
      if (matched == 0) emit(in_[at++]);
      else at = matched;
    }
    --depth_;
    firstSubmatch_ = outer;
  }

  void replace(const Token* part) {
    for (; part->text != "~" && part->text != ">>"; ++part) {
      if (part->text[0] == '$') {
        const Submatch found = *submatch(part->text[1]);
        rewrite(found.begin, found.end);
      } else if (part->text == "<<") {
        const Submatch list = *submatch('L');
        for (size_t begin = list.begin, at = begin; begin < list.end; begin = ++at) {
          while (at < list.end && in_[at].text != ",") at = skip(at);
          *submatch('L') = {'L', begin, at};
          replace(part + 1);
        }
        part = after(">>", part) - 1;
      } else {
        emit(*part);
      }
    }
  }

  void emit(const Token& token) {
    const auto index = static_cast<uint32_t>(out_.size());
    out_.push_back(token);
    if (opens(token)) open_.push_back(index);
    if (!closes(token)) return;
    out_[open_.back()].partner = index;
    open_.pop_back();
  }

  std::span<const Token> in_;
  std::vector<Token> out_;
  std::vector<uint32_t> open_;
  std::vector<const Token*> rules_;
  std::vector<Submatch> submatches_;
  size_t firstSubmatch_ = 0;
  size_t steps_ = 0;
  int depth_ = 0;
  StackGuard stack_;
};

} // namespace

void undoDownlevelling(std::vector<Token>& tokens) {
  if (std::ranges::any_of(tokens, mayMatch)) tokens = Downleveller(tokens).run();
}

bool isToolHelper(std::string_view name) {
  return name.starts_with('_') && kRules.contains(concat({"~", name, "("}));
}

} // namespace gridloom
