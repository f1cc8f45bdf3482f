#pragma once

#include <optional>
#include <vector>

#include "model/target_id.hpp"
#include "model/text.hpp"
#include "util/reflect.hpp"

namespace rocmcheck {

// The processor of code that HIP compiles at load time for whichever GPU is there.
inline constexpr std::string_view spirv_processor = "amdgcnspirv";

ROCMCHECK_ENUM(BinaryKind, host, hip, cuda)
// `device_code` is a file with no host part, such as a .hsaco or .co.
ROCMCHECK_ENUM(BinaryFormat, shared_library, executable, object, static_library, device_code, kpack)
ROCMCHECK_ENUM(BundleFormat, plain, compressed, rdc_sections, offload_binary, bare, kpack)
ROCMCHECK_ENUM(Compression, zlib, zstd)

// Bundles that are alike. A bundle is the code of one source file, of which HIP picks one entry per GPU.
struct BundleGroup {
  BundleFormat format = BundleFormat::plain;
  std::optional<std::uint32_t> compressed_version;
  std::optional<Compression> compression;
  std::optional<std::uint32_t> code_object_version;  // The highest. Bitcode and SPIR-V have none.
  std::vector<TargetId> targets;
  std::size_t count = 1;
  // What tells which source file a group came from. Kept only in a file whose bundles differ in their targets.
  std::optional<Text> first_kernel;
  std::optional<Path> first_member;  // In a static library.
  ROCMCHECK_FIELDS(format, compressed_version, compression, code_object_version, targets, count, first_kernel,
                   first_member)
};

// What a split library has in place of its device code.
struct KpackReference {
  Text kernel_name;
  std::vector<Path> search_paths;
  std::vector<std::uint32_t> bundle_indexes;
  std::vector<Path> archives;  // Those that were found. The library's bundles and targets are theirs.
  ROCMCHECK_FIELDS(kernel_name, search_paths, bundle_indexes, archives)
};

struct Binary {
  Path path;  // For a member of an archive, ARCHIVE/MEMBER.
  BinaryKind kind = BinaryKind::host;
  BinaryFormat format = BinaryFormat::shared_library;
  // These describe HIP code only. A split library whose archives are not installed is `hip` with no targets.
  std::vector<TargetId> targets;
  std::size_t code_objects = 0;
  std::size_t bundles = 0;
  std::optional<std::uint32_t> code_object_version;  // The highest.
  std::vector<BundleGroup> bundle_groups;
  std::size_t unrecognised_entries = 0;  // Listed for a GPU, but neither a code object, bitcode nor SPIR-V.
  std::size_t unread_members = 0;        // A static library's bitcode members, which -flto makes.
  std::optional<KpackReference> kpack;
  Strings cuda_targets;  // sm_90, or compute_90 for PTX.
  std::optional<Path> soname;
  std::vector<Path> needed;  // DT_NEEDED
  ROCMCHECK_FIELDS(path, kind, format, targets, code_objects, bundles, code_object_version, bundle_groups,
                   unrecognised_entries, unread_members, kpack, cuda_targets, soname, needed)
};

struct UnreadFile {
  Path path;
  Text why;
  ROCMCHECK_FIELDS(path, why)
};

// `files` stands for all the single files on a command line.
ROCMCHECK_ENUM(InputKind, files, folder, archive)

// What `inspect` judges as a whole, as `check` judges a package.
struct InspectedInput {
  Path path;
  InputKind kind = InputKind::files;
  std::vector<std::size_t> binaries;  // Indexes into facts.binaries.
  std::vector<UnreadFile> damaged;
  ROCMCHECK_FIELDS(path, kind, binaries, damaged)
};

struct Inspection {
  std::vector<InspectedInput> inputs;
  ROCMCHECK_FIELDS(inputs)
};

}  // namespace rocmcheck
