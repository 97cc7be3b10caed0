# An example: `spack -e spack install`, from the root of a checkout.
spack:
  repos:
    - spack_repo/blockwise
  specs:
    - blockwise +openmp +hdf5
  concretizer:
    unify: true
  view: true
