# spack -e spack install
spack:
  repos:
    coset: $env/spack_repo/coset
  specs:
    - coset +mpi +openmp +python
  concretizer:
    unify: true
  view: true
