(** The static ranges, which stand in for a guard where they lie within 2^-900 and 2^900. *)

From Exact Require Import Doubles Invariant.

Lemma rounded_ends l m w : 0 <= l -> l <= Rabs w <= m -> covers (rnd l) (rnd m) w.
Proof.
  intros. pose proof (rnd_error l l ltac:(bounds)). pose proof (rnd_error m m ltac:(bounds)).
  split; bounds.
Qed.

Section Operands.
Variables (x y lx mx ly my : R).
Hypotheses (Lx : 0 < lx) (Ly : 0 < ly) (X : lx <= Rabs x <= mx) (Y : ly <= Rabs y <= my).

Lemma sum_range : 0 <= x -> 0 <= y -> covers (rnd (lx + ly)) (rnd (mx + my)) (x + y).
Proof. intros. apply rounded_ends; split_Rabs; lra. Qed.

Lemma signed_sum_range : covers 0 (rnd (mx + my)) (x + y).
Proof. rewrite <- (rnd_exact 0) by apply double_0. apply rounded_ends; split_Rabs; lra. Qed.

Lemma product_range : covers (rnd (lx * ly)) (rnd (mx * my)) (x * y).
Proof. apply rounded_ends; rewrite ?Rabs_mult; nra. Qed.

Lemma quotient_range : covers (rnd (lx / my)) (rnd (mx / ly)) (x / y).
Proof.
  assert (0 < / my) by (apply Rinv_0_lt_compat; lra).
  assert (/ my <= / Rabs y <= / ly) by (split; apply Rinv_le; lra).
  apply rounded_ends; unfold Rdiv; rewrite ?Rabs_mult, ?Rabs_inv; nra.
Qed.

Lemma choice_range w : w = x \/ w = y -> covers (Rmin lx ly) (Rmax mx my) w.
Proof.
  pose proof (Rmin_l lx ly). pose proof (Rmin_r lx ly).
  pose proof (Rmax_l mx my). pose proof (Rmax_r mx my). intros [-> | ->]; split; lra.
Qed.

Lemma root_range : 0 <= x -> covers (rnd (sqrt lx)) (rnd (sqrt mx)) (sqrt x).
Proof.
  intros P. apply rounded_ends. apply sqrt_pos. rewrite Rabs_pos_eq in X by easy.
  rewrite Rabs_pos_eq by apply sqrt_pos. split; apply sqrt_le_1_alt, X.
Qed.

End Operands.
