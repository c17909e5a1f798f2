(* Chernoff's bound for samples in [0, 1], and the validity of the confidence limits [kl_upper] and
   [kl_lower]. Risks and expectations of exactly 0 or 1 are included. *)

From Coq Require Import Reals Lra Lia Classical.
From Exact Require Export Hoeffding Divergence.
Open Scope R_scope.

Section Continuity.
Context {Omega : Space}.

(* If each outcome in [E] puts [X] in a lower tail of probability at most [s], then [P E <= s]. *)
Lemma P_le_of_tails (X : Omega -> R) (E : Omega -> Prop) s :
  random_variable X -> 0 <= s ->
  (forall v, E v -> P (fun w => X w <= X v) <= s) -> P E <= s.
Proof.
  intros HX nonneg tails.
  destruct (classic (exists v, E v)) as [[v Ev] | empty]; [| rewrite P_impossible; eauto].
  set (values x := exists v, E v /\ x = X v).
  destruct (classic (bound values)) as [bounded | unbounded].
  2: { eapply Rle_trans, (P_increasing_union (fun k w => X w <= INR k)).
       - apply P_mono. intros w _. eexists. left. apply lt_INR_up.
       - intros k. apply HX.
       - intros k w. rewrite S_INR. lra.
       - intros k. apply NNPP. intros large. apply unbounded. exists (INR k).
         intros x (u & Eu & ->). apply Rnot_lt_le. intros beyond. apply large.
         eapply Rle_trans, (tails u Eu). apply P_mono. intros w. lra. }
  destruct (completeness values bounded) as [t [upper lowest]]; [now exists (X v), v |].
  unfold values, is_upper_bound in upper.
  destruct (classic (exists v, E v /\ t <= X v)) as [(u & Eu & top) | open].
  - eapply Rle_trans, (tails u Eu). apply P_mono. intros w Ew. eapply Rle_trans, top. eauto.
  - eapply Rle_trans, (P_increasing_union (fun k w => X w <= t - mesh k)).
    + apply P_mono. intros w Ew. assert (X w < t) by (apply Rnot_le_lt; eauto).
      destruct (exists_inv_lt (t - X w)) as [k small]; [lra |]. exists k. unfold mesh. lra.
    + intros k. apply HX.
    + intros k w. pose proof (mesh_antitone k (S k) (Nat.le_succ_diag_r k)). lra.
    + intros k. apply NNPP. intros large. pose proof (mesh_pos k).
      enough (t <= t - mesh k) by lra. apply lowest. intros x (u & Eu & ->).
      apply Rnot_lt_le. intros beyond. apply large.
      eapply Rle_trans, (tails u Eu). apply P_mono. intros w. lra.
Qed.

End Continuity.

Section Chernoff.
Context {Omega : Space} (X : Omega -> R) (n : nat) (m : R).
Hypothesis HX : sample X n 0 1 m.

Let mean_range : 0 <= m <= 1 := proj2 (sample_parameters _ _ _ _ _ HX).
Let size_pos : 0 < INR n := sample_size_pos _ _ _ _ _ HX.

(* If the divergence of [t] from [m] is more than [level], or infinite, then the sample mean is
   seldom at [t] or beyond it. *)
Lemma chernoff_beyond t level (E : Omega -> Prop) : 0 <= t <= 1 -> ~ kl_le t m level ->
  (forall w, E w -> 0 <= (t - m) * (X w - t)) -> P E <= exp (- INR n * level).
Proof.
  intros Ht far beyond. destruct (Rlt_le_dec level 0) as [negative | nonneg].
  { pose proof (P_le_one E). pose proof (exp_ineq1_le (- INR n * level)). nra. }
  assert (~ dual_le t m level) as [l tilt%Rnot_le_lt]%not_all_ex_not.
  { intros dual. now apply far, kl_le_iff_dual. }
  assert (sign : l * m < l * t - level).
  { apply exp_lt_inv. eapply Rle_lt_trans, tilt. now apply exp_le_coin_mgf. }
  replace (- INR n * level) with (INR n * (l * t - level - l * t)) by ring.
  eapply Rle_trans, (sample_tail_le X n 0 1 m l _ t HX).
  - apply P_mono. intros w Hw%beyond. destruct (Rtotal_order t m) as [? | [? | ?]]; [| nra |].
    + assert (l < 0 /\ X w <= t); nra.
    + assert (0 < l /\ t <= X w); nra.
  - intros Y HY. pose proof (mgf_le_coin_mgf Y 0 1 m l HY Rlt_0_1) as moment.
    replace ((m - 0) / (1 - 0)) with m in moment by field.
    rewrite Rmult_0_r, exp_0, Rminus_0_r, Rmult_1_r in moment. lra.
Qed.

(** * Tail bounds *)

Lemma chernoff t (E : Omega -> Prop) : 0 <= t <= 1 ->
  (forall w, E w -> 0 <= (t - m) * (X w - t)) -> P E <= exp (- INR n * binary_kl t m).
Proof.
  intros Ht beyond. apply le_of_le_mul_exp. intros eps positive. rewrite <- exp_plus.
  replace (_ + eps) with (- INR n * (binary_kl t m - eps / INR n)) by (field; lra).
  apply (chernoff_beyond t); auto. intros (_ & _ & small).
  pose proof (Rdiv_lt_0_compat _ _ positive size_pos). lra.
Qed.

Theorem chernoff_lower t : 0 <= t <= m -> P (fun w => X w <= t) <= exp (- INR n * binary_kl t m).
Proof. intros Ht. apply chernoff; [lra | intros w; nra]. Qed.

Theorem chernoff_upper t : m <= t <= 1 -> P (fun w => X w >= t) <= exp (- INR n * binary_kl t m).
Proof. intros Ht. apply chernoff; [lra | intros w; nra]. Qed.

(** * Confidence limits *)

Theorem kl_upper_valid level :
  0 <= level -> P (fun w => m > kl_upper (X w) level) <= exp (- INR n * level).
Proof.
  intros nonneg. pose proof (sample_range _ _ _ _ _ HX) as range. apply (P_le_of_tails X).
  - exact (random_sample _ _ _ _ _ HX).
  - left. apply exp_pos.
  - intros v missed. apply (chernoff_beyond (X v)); [apply range | |].
    + intros within%(kl_upper_greatest _ _ (range v) nonneg). lra.
    + intros w. pose proof (le_kl_upper _ _ (range v) nonneg). nra.
Qed.

Theorem kl_lower_valid level :
  0 <= level -> P (fun w => m < kl_lower (X w) level) <= exp (- INR n * level).
Proof.
  intros nonneg. pose proof (sample_range _ _ _ _ _ HX) as range.
  apply (P_le_of_tails (fun w => - X w)).
  - exact (random_opp _ (random_sample _ _ _ _ _ HX)).
  - left. apply exp_pos.
  - intros v missed. apply (chernoff_beyond (X v)); [apply range | |].
    + intros within%(kl_lower_least _ _ (range v) nonneg). lra.
    + intros w. pose proof (kl_lower_le _ _ (range v) nonneg). nra.
Qed.

End Chernoff.
