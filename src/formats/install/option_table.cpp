#include "formats/install/option_table.hpp"

namespace rocmcheck {
namespace {

// Spellings of one option are joined by '|', and a final '=' means that it takes a value.
constexpr std::string_view pip_options = R"(
  requirement|r= constraint|c= editable|e= build-constraint= requirements-from-script= group=
  no-deps|no-dependencies only-deps|only-dependencies dry-run target|t= root= prefix= user no-user
  platform= python-version= implementation= abi= src|source|source-dir|source-directory= wheel-dir|w=
  upgrade|U upgrade-strategy= force-reinstall ignore-installed|I ignore-requires-python
  no-build-isolation use-pep517 no-use-pep517 check-build-dependencies break-system-packages
  config-settings|C= global-option= build-option= install-option= compile no-compile no-clean no-verify
  no-warn-script-location no-warn-conflicts require-hashes no-require-hashes hash= progress-bar= root-user-action=
  report= pre all-releases= only-final= no-binary= only-binary= prefer-binary uploaded-prior-to= refresh-package=
  index-url|i|pypi-url= extra-index-url= no-index find-links|f= help|h version|V debug isolated python=
  require-virtualenv|require-venv verbose|v quiet|q log|log-file|local-log= no-input keyring-provider= proxy=
  no-proxy-env retries= resume-retries= timeout|default-timeout= exists-action= trusted-host= cert= client-cert=
  cache-dir= no-cache-dir disable-pip-version-check no-color no-python-version-warning use-feature= use-deprecated=
)";

constexpr std::string_view uv_options = R"(
  requirement|requirements|r= constraint|constraints|c= build-constraint|build-constraints|b= extra= all-extras
  group= index= default-index= index-url|i= extra-index-url= find-links|f= no-index index-strategy= keyring-provider=
  upgrade|U upgrade-package|P= upgrade-group= resolution= prerelease= prerelease-package= pre fork-strategy=
  exclude-newer= exclude-newer-package= no-sources no-sources-package= force-reinstall|reinstall reinstall-package=
  link-mode= compile-bytecode|compile no-compile-bytecode|no-compile config-settings|config-setting|C=
  config-settings-package= no-build-isolation build-isolation no-build-isolation-package= no-build
  no-cache-dir|no-cache|n cache-dir= refresh refresh-package= python|p= python-platform= python-preference=
  managed-python no-managed-python no-python-downloads quiet|q verbose|v color= no-color system-certs native-tls
  offline allow-insecure-host|trusted-host= no-progress directory= project= config-file= no-config help|h preview
  preview-features= dry-run check output-format= no-editable no-editable-package= require-build-hashes
  no-require-build-hashes
)";

constexpr std::string_view uv_pip_options = R"(
  editable|e= overrides|override= excludes= cert= no-deps require-hashes no-verify-hashes system no-system
  break-system-packages no-break-system-packages target|t= prefix= no-binary= only-binary= python-version= exact
  strict torch-backend= user allow-empty-requirements no-allow-empty-requirements disable-pip-version-check
)";

constexpr std::string_view uv_project_options = R"(
  no-extra= dev no-dev only-dev no-group= no-default-groups only-group= all-groups inexact active no-install-project
  no-install-workspace no-install-local no-install-package= locked frozen all-packages package= script= no-binary
  no-binary-package= no-build-package= marker|m= optional= editable raw bounds= rev= tag= branch= lfs no-sync
  workspace no-workspace
)";

std::vector<OptionSpelling> table_of(std::initializer_list<std::string_view> lists) {
  std::vector<OptionSpelling> table;
  for (const auto list : lists) {
    for (auto entry : split_any(list)) {
      OptionSpelling option;
      option.takes_value = entry.ends_with('=');
      entry.remove_suffix(option.takes_value ? 1 : 0);
      for (const auto spelling : split(entry, '|')) {
        option.spellings.emplace_back(spelling);
      }
      option.name = option.spellings.front();
      table.push_back(std::move(option));
    }
  }
  return table;
}

}  // namespace

const std::vector<OptionSpelling>& options_of(Installer installer) {
  static const auto pip = table_of({pip_options});
  static const auto uv_pip = table_of({uv_options, uv_pip_options});
  static const auto uv_project = table_of({uv_options, uv_project_options});
  if (installer == Installer::uv_pip) {
    return uv_pip;
  }
  return installer == Installer::uv_sync || installer == Installer::uv_add ? uv_project : pip;
}

}  // namespace rocmcheck
