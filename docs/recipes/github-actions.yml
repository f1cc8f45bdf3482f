# .github/workflows/rocm.yml. The archs and the fail level come from [tool.rocmcheck].
# Set the repository variable ROCMCHECK_WHEEL to the URL of rocmcheck's wheel.
name: ROCm
on: [push, pull_request]

jobs:
  rocmcheck:
    runs-on: ubuntu-latest
    container: rocm/pytorch:rocm6.4.1_ubuntu24.04_py3.12_pytorch_release_2.6.0
    env:
      ROCMCHECK_WHEEL: ${{ vars.ROCMCHECK_WHEEL }}
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: recursive
      - run: pip install "$ROCMCHECK_WHEEL"
      - name: Annotate what will not compile
        run: rocmcheck preflight --format github -- pip install --no-build-isolation .
      - name: Summarise
        if: always()
        run: rocmcheck preflight --format markdown --fail-on never -- pip install --no-build-isolation . >>"$GITHUB_STEP_SUMMARY"
