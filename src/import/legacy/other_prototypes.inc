// What tools/legacy/prototypes.py cannot find. A line here replaces the generated one of its name.
R"prototypes(
# Paddle 1.x ops that 2.6 no longer has.
diag(Diagonal) -> (Out)
expand_as(X, target_tensor) -> (Out)
flatten(X; axis: int = 1) -> (Out)
gaussian_random_batch_size_like(Input; shape: ints, input_dim_idx: int = 0, output_dim_idx: int = 0, mean: float = 0.0, std: float = 1.0, seed: int = 0, dtype: int = 5) -> (Out)
isfinite(X) -> (Out)
one_hot(X, depth_tensor?; depth: int = -1, dtype: int = 5, allow_out_of_range: boolean = false) -> (Out)
cos_sim(X, Y) -> (Out, XNorm, YNorm)
pad_constant_like(X, Y; pad_value: float = 0.0) -> (Out)
squeeze(X; axes: ints = []) -> (Out)
unsqueeze(X, AxesTensor?, AxesTensorList[]?; axes: ints = []) -> (Out)

# The gradient of a split is a concat that has kept the attributes of the split.
concat(X[], AxisTensor?; axis: int = 0, ~mkldnn_data_type: string = "float32", ~use_mkldnn: boolean = false, ~use_quantizer: boolean = false, ~num: int = 0, ~sections: ints = []) -> (Out)

# Ops that only builds for a GPU have.
conv2d_fusion(Input, Filter, Bias?, ResidualData?; strides: ints = [1, 1], paddings: ints = [0, 0], padding_algorithm: string = "EXPLICIT", dilations: ints = [1, 1], groups: int = 1, data_format: string = "NCHW", activation: string = "relu", split_channels: ints = [], exhaustive_search: boolean = false, workspace_size_MB: int = 32, fuse_alpha: float = 0.0) -> (Output, Outputs[]?)
fused_attention(X, LnScale?, LnBias?, QKVW, QKVBias?, CacheKV?, SrcMask?, OutLinearW, OutLinearBias?, Ln2Scale?, Ln2Bias?; num_heads: int = -1, transpose_qkv_wb: boolean = false, pre_layer_norm: boolean = false, epsilon: float = 1e-05, attn_dropout_rate: float = 0.5, is_test: boolean = false, attn_dropout_fix_seed: boolean = false, attn_dropout_seed: int = 0, attn_dropout_implementation: string = "upscale_in_train", dropout_rate: float = 0.5, dropout_fix_seed: boolean = false, dropout_seed: int = 0, dropout_implementation: string = "downgrade_in_infer", ln_epsilon: float = 1e-05, add_residual: boolean = true, ring_id: int = -1) -> (LnMean?, LnVariance?, LnOut?, QKVOut?, QKVBiasOut?, TransposeOut2?, QKOut?, QKTVOut?, SoftmaxOut?, AttnDropoutMaskOut?, AttnDropoutOut?, SrcMaskOut?, FMHAOut?, OutLinearOut?, DropoutMaskOut?, Ln2Mean?, Ln2Variance?, BiasDropoutResidualOut?, CacheKVOut?, Y)
fused_feedforward(X, Dropout1Seed?, Dropout2Seed?, Linear1Weight, Linear1Bias?, Linear2Weight, Linear2Bias?, Ln1Scale?, Ln1Bias?, Ln2Scale?, Ln2Bias?; pre_layer_norm: boolean = false, ln1_epsilon: float = 1e-05, ln2_epsilon: float = 1e-05, act_method: string = "gelu", dropout1_rate: float = 0.5, dropout2_rate: float = 0.5, dropout1_implementation: string = "downgrade_in_infer", dropout2_implementation: string = "downgrade_in_infer", is_test: boolean = false, dropout1_fix_seed: boolean = false, dropout2_fix_seed: boolean = false, dropout1_seed: int = 0, dropout2_seed: int = 0, add_residual: boolean = true, ring_id: int = -1) -> (Out, Dropout1Mask?, Dropout2Mask?, Ln1Mean?, Ln1Variance?, Ln2Mean?, Ln2Variance?, Linear1Out?, Ln1Out?, Dropout1Out?, Dropout2Out?)

# Gradient ops that have a block, or whose slots depend on the forward op's attributes.
while_grad(X[]?, Out[]?, Out@GRAD[]?, StepScopes?) -> (X@GRAD[]?) of while
conditional_block_grad(Cond[], Input[]?, Out[]?, Out@GRAD[]?, Scope?) -> (Input@GRAD[]?) of conditional_block
sequence_conv_grad(Filter?, Out@GRAD?, PaddingData?, X?) -> (Filter@GRAD?, PaddingData@GRAD?, X@GRAD?) of sequence_conv
sequence_pool_grad(MaxIndex?, Out@GRAD?, X?) -> (X@GRAD?) of sequence_pool
)prototypes"sv
