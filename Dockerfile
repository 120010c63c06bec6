# teralife for an NVIDIA GPU, for one of Mesa's, or for none. docs/install.md has the commands.

ARG BUILDER=rust:1.95-slim-bookworm
ARG BASE=debian:bookworm-slim

FROM $BUILDER AS build
WORKDIR /source
COPY . .
RUN cargo install --locked --path . --root /installed

FROM $BASE
# NVIDIA's container toolkit brings in its Vulkan driver only for `graphics`, and that driver does not
# load without libegl1 and libxext6. With libegl1, Mesa warns at every start unless it has libgl1-mesa-dri.
ENV NVIDIA_DRIVER_CAPABILITIES=graphics,utility
RUN apt-get update \
 && apt-get install -y --no-install-recommends \
      libvulkan1 libegl1 libxext6 mesa-vulkan-drivers libgl1-mesa-dri \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home teralife
COPY --from=build /installed/bin/teralife /usr/local/bin/
USER teralife
WORKDIR /home/teralife
EXPOSE 8080
ENTRYPOINT ["teralife"]
CMD ["--verify"]
