# Fails the image build unless torch_scatter has code for the GPUs that will run it.
# Put rocmcheck's wheel beside this file.
FROM rocm/pytorch:rocm6.4.1_ubuntu24.04_py3.12_pytorch_release_2.6.0

# `docker build` has no GPU to ask, so the targets are named.
ENV PYTORCH_ROCM_ARCH="gfx90a;gfx942"

RUN FORCE_ONLY_CUDA=1 pip install --no-cache-dir --no-build-isolation --no-binary torch-scatter torch-scatter==2.1.2

COPY rocmcheck-*.whl /tmp/
RUN pip install --no-cache-dir /tmp/rocmcheck-*.whl \
 && rocmcheck --arch "$PYTORCH_ROCM_ARCH" --require-hip torch-scatter
