#include "rewrite/hooks.h"

#include <algorithm>
#include <map>

#include "pirkit/ops/registry.h"

namespace pirkit {
namespace {

struct RegisteredHooks {
  explicit RegisteredHooks(Context& /*context*/) {}
  std::map<std::string, Rewrite, std::less<>> by_name;
};

/// Users' records may name a hook that has since become a formula or taken another name. Each line
/// has such a hook, and an op that means what the hook did.
constexpr std::string_view kRetiredHooks =
#include "rewrite/retired_hooks.inc"
    ;

Rewrite successor_of(std::string_view hook) {
  const std::size_t line = kRetiredHooks.find(strformat("\n{} ", hook));
  if (line == std::string_view::npos) return {};
  const std::string_view rest = kRetiredHooks.substr(line + hook.size() + 2);
  return [name = rest.substr(0, rest.find('\n'))](const OpView& op) {
    const OpDef& successor = *OpRegistry::of(op.builder().context()).find(qualified_name(name));
    std::vector<Override> by_position;
    const std::size_t count = std::min(successor.operands.size(), op.def().operands.size());
    for (std::size_t i = 0; i < count; ++i) {
      const std::string_view operand = successor.operands[i].name;
      if (!op.has(operand)) by_position.emplace_back(operand, op[op.def().operands[i].name]);
    }
    return op.remake_as(name, by_position);
  };
}

}  // namespace

void register_hook(Context& context, std::string name, Rewrite rewrite) {
  context.extension<RegisteredHooks>().by_name[std::move(name)] = std::move(rewrite);
}

Rewrite accept_rewrite(Context& context, const OpDef& def, Lexer& lexer,
                       std::span<const RewriteTable> families) {
  Lexer ahead = lexer;
  const Token word = ahead.take();
  // In a formula, the word is an op, an operand or a local.
  const bool stands_alone = ahead.at_end() || ahead.at(",") || ahead.at(Token::Kind::Word);
  if (word.kind != Token::Kind::Word || !stands_alone) return {};

  const auto& registered = context.extension<RegisteredHooks>().by_name;
  const auto users = registered.find(word.text);
  Rewrite found = users != registered.end() ? users->second : Rewrite();
  for (const RewriteTable& family : families) {
    const auto hook = std::ranges::find(family, word.text, &Hook<RewriteFunction>::name);
    if (!found && hook != family.end()) found = hook->function;
  }
  if (!found && !def.operand_index(word.text)) found = successor_of(word.text);
  if (found) lexer = ahead;
  return found;
}

void parse_rewrites(Context& context, const OpDef& def, Lexer& lexer,
                    std::span<const RewriteTable> families, std::vector<Rewrite>& rewrites) {
  while (lexer.at(Token::Kind::Word)) {
    rewrites.push_back(accept_rewrite(context, def, lexer, families));
    if (!rewrites.back()) lexer.fail_expected("the name of a hook");
  }
}

}  // namespace pirkit
