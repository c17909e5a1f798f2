(** The kernel's rule [mean_value], with one lemma for each operation that it differentiates. *)

From Coq Require Import Reals Lra Lia.
From Coquelicot Require Derive.
From Exact Require Import Arithmetic Normal.
Open Scope R_scope.

Section Range.
Variables a b : R.

Definition throughout (A : R -> Prop) : Prop := forall t, a <= t -> t <= b -> A t.
Definition inside (A : R -> Prop) : Prop := forall t, a <= t -> t <= b -> a < t -> t < b -> A t.

(** [f] is continuous from [a] to [b], and has the derivative [f'] between them. *)
Record slope (f f' : R -> R) : Prop := {
  continuous : throughout (continuity_pt f);
  smooth : inside (fun t => derivable_pt_lim f t (f' t))
}.

Lemma slope_constant c : slope (fun _ => c) (fun _ => 0).
Proof.
  split; red; intros; [now apply continuity_pt_const | apply derivable_pt_lim_const].
Qed.

Lemma slope_variable : slope (fun t => t) (fun _ => 1).
Proof.
  split; red; intros; [apply derivable_continuous_pt, derivable_pt_id | apply derivable_pt_lim_id].
Qed.

Lemma slope_same f f' g' : slope f f' -> inside (fun t => f' t = g' t) -> slope f g'.
Proof. intros [C D] E. split; [exact C |]. red; intros. rewrite <- E by easy. now apply D. Qed.

Lemma slope_outer {f f'} g g' :
  slope f f' ->
  throughout (fun t => continuity_pt g (f t)) ->
  inside (fun t => derivable_pt_lim g (f t) (g' t)) ->
  slope (fun t => g (f t)) (fun t => g' t * f' t).
Proof.
  intros [Cf Df] Cg Dg. split; red; intros.
  - apply (continuity_pt_comp f g); auto.
  - apply (derivable_pt_lim_comp f g); auto.
Qed.

Let continuous_of_derivative f x d (D : derivable_pt_lim f x d) : continuity_pt f x :=
  derivable_continuous_pt f x (exist _ d D).

Lemma slope_neg {f f'} : slope f f' -> slope (fun t => - f t) (fun t => - f' t).
Proof.
  intros [C D]. split; red; intros;
    [apply (continuity_pt_opp f) | apply (derivable_pt_lim_opp f)]; auto.
Qed.

Lemma slope_add {f f' g g'} :
  slope f f' -> slope g g' -> slope (fun t => f t + g t) (fun t => f' t + g' t).
Proof.
  intros [Cf Df] [Cg Dg]. split; red; intros;
    [apply (continuity_pt_plus f g) | apply (derivable_pt_lim_plus f g)]; auto.
Qed.

Lemma slope_sub {f f' g g'} :
  slope f f' -> slope g g' -> slope (fun t => f t - g t) (fun t => f' t - g' t).
Proof. intros F G. exact (slope_add F (slope_neg G)). Qed.

Lemma slope_mul {f f' g g'} :
  slope f f' -> slope g g' -> slope (fun t => f t * g t) (fun t => f' t * g t + f t * g' t).
Proof.
  intros [Cf Df] [Cg Dg]. split; red; intros;
    [apply (continuity_pt_mult f g) | apply (derivable_pt_lim_mult f g)]; auto.
Qed.

Lemma slope_mul_constant {f f'} c : slope f f' -> slope (fun t => f t * c) (fun t => f' t * c).
Proof. intros F. apply (slope_same _ _ _ (slope_mul F (slope_constant c))). red; intros; ring. Qed.

Lemma slope_constant_mul {f f'} c : slope f f' -> slope (fun t => c * f t) (fun t => c * f' t).
Proof. intros F. apply (slope_same _ _ _ (slope_mul (slope_constant c) F)). red; intros; ring. Qed.

Lemma slope_div {f f' g g'} :
  slope f f' -> slope g g' -> throughout (fun t => g t <> 0) ->
  slope (fun t => f t / g t) (fun t => (f' t - f t / g t * g' t) / g t).
Proof.
  intros [Cf Df] [Cg Dg] N. split; red; intros.
  - apply (continuity_pt_div f g); auto.
  - replace (_ / g t) with ((f' t * g t - g' t * f t) / (g t)²) by (unfold Rsqr; field; auto).
    apply (derivable_pt_lim_div f g); auto.
Qed.

Lemma slope_power {f f'} (n : positive) :
  slope f f' ->
  slope (fun t => power (f t) (IZR (Zpos n)))
        (fun t => IZR (Zpos n) * power (f t) (IZR (Zpos n - 1)) * f' t).
Proof.
  assert (D : forall x, derivable_pt_lim (fun x => power x (IZR (Zpos n))) x
                          (IZR (Zpos n) * power x (IZR (Zpos n - 1)))).
  { intros x. replace (Zpos n - 1)%Z with (Z.of_nat (pred (Pos.to_nat n))) by lia.
    rewrite <- positive_nat_Z, <- !INR_IZR_INZ, power_INR.
    eapply derivable_pt_lim_ext; [| apply derivable_pt_lim_pow]. intros y. now rewrite power_INR. }
  intros F. apply (slope_outer (fun x => power x (IZR (Zpos n))) _ F); red; eauto.
Qed.

Lemma slope_exp {f f'} : slope f f' -> slope (fun t => exp (f t)) (fun t => exp (f t) * f' t).
Proof. intros F. apply (slope_outer exp _ F); red; eauto using derivable_pt_lim_exp. Qed.

Lemma slope_log {f f'} :
  slope f f' -> throughout (fun t => f t > 0) -> slope (fun t => ln (f t)) (fun t => f' t / f t).
Proof.
  intros F P. apply slope_same with (fun t => / f t * f' t); [| red; intros; apply Rmult_comm].
  apply (slope_outer ln _ F); red; intros; [eapply continuous_of_derivative |];
    now apply derivable_pt_lim_ln, P.
Qed.

Let density x := exp (- power x 2 / 2) / sqrt (2 * PI).

Let normal_cdf_slope x : derivable_pt_lim normal_cdf x (density x).
Proof.
  unfold density. rewrite power_two. replace (x ^ 2) with (x * x) by ring.
  apply Derive.is_derive_Reals, normal_cdf_derive.
Qed.

Lemma slope_normal_cdf {f f'} :
  slope f f' -> slope (fun t => normal_cdf (f t)) (fun t => f' t * density (f t)).
Proof.
  intros F. apply slope_same with (fun t => density (f t) * f' t);
    [| red; intros; apply Rmult_comm].
  apply (slope_outer normal_cdf _ F); red; eauto.
Qed.

Lemma slope_normal_quantile {f f'} :
  slope f f' -> throughout (fun t => 0 < f t) -> throughout (fun t => f t < 1) ->
  slope (fun t => normal_quantile (f t)) (fun t => f' t / density (normal_quantile (f t))).
Proof.
  assert (D : forall p, 0 < p < 1 ->
  derivable_pt_lim normal_quantile p (/ density (normal_quantile p))).
  { intros p range.
    apply (normal_quantile_derive p _ range (normal_cdf_slope _)), Rgt_not_eq, Rdiv_lt_0_compat.
    - apply exp_pos.
    - pose proof root_two_pi. lra. }
  intros F low high. apply slope_same with (fun t => / density (normal_quantile (f t)) * f' t);
    [| red; intros; apply Rmult_comm].
  apply (slope_outer normal_quantile _ F); red; intros; [eapply continuous_of_derivative |]; auto.
Qed.

Lemma slope_sqrt {f f'} :
  slope f f' -> throughout (fun t => f t >= 0) -> inside (fun t => f t > 0) ->
  slope (fun t => sqrt (f t)) (fun t => f' t / (2 * sqrt (f t))).
Proof.
  intros F N P.
  apply slope_same with (fun t => / (2 * sqrt (f t)) * f' t); [| red; intros; apply Rmult_comm].
  apply (slope_outer sqrt _ F); red; intros.
  - now apply continuity_pt_sqrt, Rge_le, N.
  - now apply derivable_pt_lim_sqrt, P.
Qed.

Lemma mean_value {f f'} :
  slope f f' -> a < b -> exists t, a < t < b /\ f b - f a = f' t * (b - a).
Proof.
  intros [C D] L.
  assert (D' : forall t, a < t < b -> derivable_pt_lim f t (f' t)) by (intros; apply D; lra).
  destruct (MVT f id a b (fun t H => exist _ (f' t) (D' t H)) (fun t _ => derivable_pt_id t) L)
    as (t & H & E).
  - intros t [? ?]. now apply C.
  - intros t _. apply derivable_continuous_pt, derivable_pt_id.
  - exists t. rewrite derive_pt_id in E. unfold id in E. simpl in E. lra.
Qed.

Theorem mean_value_le {f f'} : slope f f' -> a <= b -> inside (fun t => f' t >= 0) -> f a <= f b.
Proof.
  intros F [L | ->] P; [| lra]. destruct (mean_value F L) as (t & H & E).
  assert (f' t >= 0) by (apply P; lra). nra.
Qed.

Theorem mean_value_lt {f f'} : slope f f' -> a < b -> inside (fun t => f' t > 0) -> f a < f b.
Proof.
  intros F L P. destruct (mean_value F L) as (t & H & E).
  assert (f' t > 0) by (apply P; lra). nra.
Qed.

End Range.
