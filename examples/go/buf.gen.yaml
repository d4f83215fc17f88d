# `buf generate` writes the stubs of every game into gen/.
version: v2
clean: true
inputs:
  - directory: ../../protos
managed:
  enabled: true
  override:
    # In your own project: your module's path, then the folder of the stubs.
    - file_option: go_package_prefix
      value: example.com/battleship/gen
plugins:
  - local: [go, tool, protoc-gen-go]
    out: gen
    opt: paths=source_relative
  - local: [go, tool, protoc-gen-go-grpc]
    out: gen
    opt: paths=source_relative
