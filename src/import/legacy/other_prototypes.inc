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

# Gradient ops that have a block, or whose slots depend on the forward op's attributes.
while_grad(X[]?, Out[]?, Out@GRAD[]?, StepScopes?) -> (X@GRAD[]?) of while
conditional_block_grad(Cond[], Input[]?, Out[]?, Out@GRAD[]?, Scope?) -> (Input@GRAD[]?) of conditional_block
sequence_conv_grad(Filter?, Out@GRAD?, PaddingData?, X?) -> (Filter@GRAD?, PaddingData@GRAD?, X@GRAD?) of sequence_conv
sequence_pool_grad(MaxIndex?, Out@GRAD?, X?) -> (X@GRAD?) of sequence_pool
)prototypes"sv
