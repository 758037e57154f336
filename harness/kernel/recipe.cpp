#include "kernel/recipe.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "kernel/series.h"
#include "kernel/source.h"
#include "kernel/variants.h"
#include "util/progress.h"
#include "util/text.h"

namespace fraglab {
namespace {

Config ConfigOf(const KernelRequest& request, const Source& source) {
  const fs::path folder = request.data_dir / "qemu";
  Config config(folder / "guest.config");
  if (const fs::path own = folder / ("guest-" + source.base + ".config"); fs::exists(own)) {
    config.Merge(own);
  }
  if (request.debug) {
    config.Merge(folder / "debug.config");
  }
  if (request.large_folios) {
    config.Merge(folder / "large-folios.config");
  }
  for (const fs::path& fragment : request.kconfig) {
    Require(!fs::is_other(fragment),
            fragment.string() + " can be read only once: save it as a file");
    config.Merge(fragment);
  }
  return config;
}

void Apply(const Store& store, const Series& series, Recipe& recipe) {
  recipe.tree = store.Apply(recipe.tree, series);
  for (const Patch& patch : series) {
    recipe.kernel.patches.push_back(patch.path.filename().string() + (patch.reversed ? " -R" : ""));
  }
}

// What the variants of one source start from.
Recipe Rigged(const KernelRequest& request, const Store& store, const Source& source) {
  Recipe recipe{.kernel = {.rigged = request.needs_rig || source.named},
                .version = source.version,
                .config = ConfigOf(request, source),
                .tree = source.tree,
                // The user's code is all to be compiled.
                .all_modules = request.all_modules || !source.named || !request.kconfig.empty() ||
                               request.fix_series || request.against};
  if (recipe.kernel.rigged) {
    try {
      Apply(store, ReadSeries(request.data_dir / "patches" / source.base / kRigSeries), recipe);
      recipe.kernel.rig_patches = recipe.kernel.patches.size();
    } catch (const Error& error) {
      throw source.named ? error : OfferEthernet(error);
    }
  }
  return recipe;
}

Series SeriesOf(const KernelRequest& request, const Source& source, const Variant& variant) {
  const fs::path path = variant.shipped
                            ? request.data_dir / "patches" / source.base / variant.series
                            : variant.series;
  Series series = ReadSeries(path);
  std::erase_if(series, [&](const Patch& patch) {
    return patch.path.filename().string().find(variant.only) == std::string::npos;
  });
  Require(!series.empty(),
          fmt::format("the {} variant needs a patch with '{}' in its name, and {} has none",
                      variant.name, variant.only, path.string()));
  return series;
}

Recipe Stock(const KernelRequest& request, const Store& store, const Source& source) {
  if (request.baseline.empty()) {
    return Rigged(request, store, source);
  }
  Require(!source.named,
          fmt::format("'{0}' names a base: write ./{0} for the directory", source.base));
  const Revision revision = FindRevision(SplitSource(request.source).path, request.baseline);
  Recipe recipe =
      Rigged(request, store, LoadRevision(store, revision, source, request.data_dir / "patches"));
  recipe.kernel.commit = revision.commit;
  return recipe;
}

// No series names what a tree of the user's adds to its baseline.
std::string ChangesOf(const Source& source, std::span<const std::string> files) {
  constexpr size_t kMostNamed = 100;
  const auto [path, ref] = SplitSource(source.name);
  return fmt::format("Commit {:.12}{}. It differs from the baseline in {}{}{}{}",
                     FindRevision(path, ref.empty() ? "HEAD" : ref).commit,
                     ref.empty() ? ", with any uncommitted edits" : "",
                     Counted(files.size(), "file"), files.empty() ? "" : ": ",
                     fmt::join(files.first(std::min(files.size(), kMostNamed)), ", "),
                     files.size() > kMostNamed ? " and more." : ".");
}

Recipe Vary(const KernelRequest& request, const Store& store, const Source& source,
            const Recipe& stock, const Variant& variant) {
  Recipe recipe = stock;
  if (!variant.series.empty()) {
    const Series series = SeriesOf(request, source, variant);
    Apply(store, series, recipe);
    std::ranges::transform(series, std::back_inserter(recipe.kernel.patch_ids), PatchId);
    const auto own = std::span(recipe.kernel.patches).subspan(stock.kernel.patches.size());
    Say(fmt::format("the {} kernel has {}, in this order:\n          {}", variant.name,
                    Counted(own.size(), "patch", "es"), fmt::join(own, "\n          ")));
  } else if (!request.baseline.empty() && !variant.from_baseline) {
    recipe = Rigged(request, store, source);
  }
  recipe.kernel.variant = variant.name;
  recipe.kernel.source = source.name;
  recipe.kernel.role = variant.role;
  recipe.kernel.may_be_fixed = variant.may_be_fixed;
  recipe.changed_files = store.ChangedFiles(stock.tree, recipe.tree);
  if (!request.baseline.empty() && !variant.from_baseline) {
    recipe.kernel.changes = ChangesOf(source, recipe.changed_files);
  }
  if ((!variant.series.empty() || variant.role == VariantRole::kCandidate) &&
      recipe.changed_files.empty()) {
    Say(fmt::format("the {} kernel does not differ from the stock one", variant.name));
  }
  return recipe;
}

// An option of the user's may be one that the patched kernel brings, and only that must take it.
void AllowNewOptions(const KernelRequest& request, std::vector<Recipe>& recipes) {
  const bool new_options = std::ranges::any_of(recipes, [](const Recipe& recipe) {
    return recipe.kernel.role == VariantRole::kCandidate &&
           std::ranges::any_of(recipe.changed_files, [](const std::string& file) {
             return file.find("Kconfig") != std::string::npos;
           });
  });
  for (Recipe& recipe : recipes) {
    if (new_options && recipe.kernel.role != VariantRole::kCandidate) {
      recipe.config.MayLack(request.kconfig);
    }
  }
}

}  // namespace

void CheckRequest(const KernelRequest& request) {
  for (const std::string& name : request.variants) {
    FindVariant(request, name);
  }
  Require(request.baseline.empty() || (!request.fix_series && !request.against),
          "a baseline is compared with the work tree, and so with no series");
  for (const std::optional<fs::path>& series : {request.fix_series, request.against}) {
    if (series) {
      ReadSeries(*series);
    }
  }
  CheckSource(request.source, request.data_dir / "patches");
  if (!request.baseline.empty()) {
    const std::string folder = SplitSource(request.source).path;
    Require(fs::is_directory(folder), "--baseline needs --kernel to name a git work tree");
    FindRevision(folder, request.baseline);
  }
  ConfigOf(request, {});
}

std::vector<Recipe> RecipesOf(const KernelRequest& request, const Store& store) {
  const Source source = LoadSource(store, request.source, request.data_dir / "patches");
  std::vector<Recipe> recipes;
  BlameTree([&] {
    const Recipe stock = Stock(request, store, source);
    for (const std::string& name : request.variants) {
      recipes.push_back(Vary(request, store, source, stock, FindVariant(request, name)));
    }
  });
  AllowNewOptions(request, recipes);
  return recipes;
}

Error OfferEthernet(const Error& error) {
  if (error.code() != ExitCode::kBadInput) {
    return error;
  }
  return BadInput(fmt::format(
      "{}\n  The rig series, which gives rxe an InfiniBand link, does not fit this tree. The "
      "ethernet link needs no such series, and stands in for IPoIB:\n    fraglab run sparse-write "
      "--set "
      "link.type=ethernet --kernel ...",
      error.what()));
}

void BlameTree(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == ExitCode::kBadInput) {
      throw UnfitTree(error);
    }
    throw;
  }
}

}  // namespace fraglab
