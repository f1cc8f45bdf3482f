# .gitlab-ci.yml. The archs and the fail level come from [tool.rocmcheck].
# Set the CI/CD variable ROCMCHECK_WHEEL to the URL of rocmcheck's wheel.
rocmcheck:
  image: rocm/pytorch:rocm6.4.1_ubuntu24.04_py3.12_pytorch_release_2.6.0
  variables:
    GIT_SUBMODULE_STRATEGY: recursive
  before_script:
    - pip install "$ROCMCHECK_WHEEL"
  script:
    - rocmcheck preflight --format junit -o rocmcheck.xml -- pip install --no-build-isolation .
  after_script:
    - rocmcheck report -o rocmcheck-report.json
  artifacts:
    when: always
    paths: [rocmcheck-report.json]
    reports:
      junit: rocmcheck.xml
