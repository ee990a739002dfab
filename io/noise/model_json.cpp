#include <coset/core/wording.hpp>
#include <coset/io/input_error.hpp>
#include <coset/io/noise/model_json.hpp>
#include <coset/simulation/model/metered.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace coset::detail {
namespace {

constexpr std::size_t max_depth = 16;

/// The library's message without its code, its place, which counts bytes, and the text that it last read.
std::string cause_of(const ModelJson::exception& error, std::string_view before) {
  std::string message = error.what();
  message.erase(std::min(message.find("; last read: "), message.size()));
  const std::size_t found = message.find(before);
  return found == std::string::npos ? message : message.substr(found + before.size());
}

/// Takes the events of the library's parser. Its own builders search an object for each key that they add, which is
/// quadratic in a long list of gates or of Pauli strings.
class TreeBuilder final : public ModelJson::json_sax_t {
 public:
  TreeBuilder(const SourceText& source, ModelJson& root) : source_(source), root_(root) {}

  bool null() override { return add(nullptr); }
  bool boolean(bool value) override { return add(value); }
  bool number_integer(number_integer_t value) override { return add(value); }
  bool number_unsigned(number_unsigned_t value) override { return add(value); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return add(value); }
  bool string(string_t& value) override { return add(std::move(value)); }
  bool binary(binary_t& value) override { return add(std::move(value)); }
  bool start_object(std::size_t /*size*/) override { return open(ModelJson::object()); }
  bool start_array(std::size_t /*size*/) override { return open(ModelJson::array()); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Meter::add_input(2 * sizeof(ModelJson));
    if (!open_.back().keys.insert(name).second) refuse(fmt::format("the key {} is given twice", in_quotes(name)));
    open_.back().members.emplace_back(std::move(name), nullptr);
    return true;
  }

  bool parse_error(std::size_t byte, const std::string& /*token*/, const ModelJson::exception& error) override {
    if (dynamic_cast<const ModelJson::parse_error*>(&error) == nullptr) refuse(cause_of(error, "] "));
    source_.fail(std::max<std::size_t>(byte, 1) - 1, "this is not JSON: " + cause_of(error, " - "));
  }

 private:
  /// An object or an array whose end has not come yet.
  struct Open {
    ModelJson value;
    /// Those of an object wait here, since its own list would copy them whenever it grew.
    std::vector<std::pair<std::string, ModelJson>> members = {};
    std::set<std::string> keys = {};
  };

  bool add(ModelJson value) {
    Meter::add_input(2 * sizeof(ModelJson));  // about what each event adds to the tree
    if (open_.empty()) {
      root_ = std::move(value);
    } else if (open_.back().value.is_array()) {
      open_.back().value.push_back(std::move(value));
    } else {
      open_.back().members.back().second = std::move(value);
    }
    return true;
  }

  bool open(ModelJson empty) {
    Meter::add_input(2 * sizeof(ModelJson));
    if (open_.size() > max_depth) refuse("nests deeper than any noise model does");
    open_.push_back({std::move(empty)});
    return true;
  }

  bool close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    if (last.value.is_object())
      last.value =
          ModelJson::object_t(std::move_iterator(last.members.begin()), std::move_iterator(last.members.end()));
    return add(std::move(last.value));
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    const bool is_in_rule = open_.size() > 2 && open_[0].value.is_object() && open_[0].members.back().first == "rules";
    throw InputError(source_.name(), is_in_rule ? fmt::format("rule {}: {}", open_[1].value.size() + 1, cause) : cause);
  }

  const SourceText& source_;
  ModelJson& root_;
  std::vector<Open> open_;
};

}  // namespace

ModelJson parse_model_json(const SourceText& source) {
  ModelJson root;
  TreeBuilder builder(source, root);
  ModelJson::sax_parse(source.text(), &builder, ModelJson::input_format_t::json, true, true);
  return root;
}

}  // namespace coset::detail
