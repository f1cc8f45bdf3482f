#include "rules/check.hpp"

#include "rules/companions.hpp"
#include "rules/extensions.hpp"
#include "rules/loading.hpp"
#include "rules/machine.hpp"
#include "rules/package_versions.hpp"
#include "rules/preflight.hpp"
#include "rules/python.hpp"
#include "rules/torch.hpp"
#include "rules/triton.hpp"

namespace rocmcheck {

void judge_environment(const Context& context, Judgement& judgement) {
  judge_machine(context, judgement);
  judge_python(context, judgement);
  judge_torch(context, judgement);
  judge_companions(context, judgement);
  judge_triton(context, judgement);
  judge_package_versions(context, judgement);
  judge_extensions(context, judgement);
  judge_loading(context, judgement);
  judge_project_lock(context, judgement);
}

}  // namespace rocmcheck
