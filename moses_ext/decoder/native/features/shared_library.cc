// Loading a feature that another package has built with MOSES_EXT_FEATURE.
#include <dlfcn.h>

#include "moses_base/native/errors.hh"
#include "moses_ext/decoder/native/features/built_in.hh"

namespace decoder {

FeaturePointer OutsideFeature(const std::string& library, const WordPairs& arguments) {
  // The library is never closed, because its feature may live as long as the process.
  void* handle = dlopen(library.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (!handle) {
    throw base::InputError(std::string("the library cannot be loaded (") + dlerror() +
                           "); build it again");
  }
  using Factory = Feature* (*)(const Arguments*, char*, size_t);
  auto* version = static_cast<const int*>(dlsym(handle, "moses_ext_interface_version"));
  auto factory = reinterpret_cast<Factory>(dlsym(handle, "moses_ext_feature"));
  if (!version || !factory) {
    throw base::InputError("has no decoder feature; end its source with MOSES_EXT_FEATURE(Class)");
  }
  if (*version != kInterfaceVersion) {
    throw base::InputError("was built for version " + std::to_string(*version) +
                           " of feature.hh, but the decoder has version " +
                           std::to_string(kInterfaceVersion) + "; build it again");
  }
  std::vector<Arguments::Pair> pairs;
  for (const auto& [key, value] : arguments) pairs.push_back({key.c_str(), value.c_str()});
  Arguments given{{pairs.data(), pairs.size()}};
  char message[1024] = "";
  FeaturePointer feature(factory(&given, message, sizeof message));
  if (!feature) throw base::InputError(std::string("the feature fails to start: ") + message);
  return feature;
}

}  // namespace decoder
