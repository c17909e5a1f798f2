(** The operations that round nothing: signs, powers of two, choices and whole numbers. *)

From Exact Require Import Doubles Invariant.

Lemma holds_grown K x t : holds K x t -> holds (grown K) x t.
Proof. intros H. apply (holds_later K); auto. destruct H. unfold grown. lra. Qed.

(** * Powers of two *)

Lemma scaled_exactly p k z : Rabs p = bpow radix2 k -> forall n, (0 <= n)%Z -> narrow n z ->
  narrow n (z * p).
Proof.
  intros P n N Z. rewrite <- (Z.add_0_r n). apply narrow_mul; try easy.
  pose proof (narrow_power k) as B. rewrite <- P in B. apply narrow_opp in B as B'.
  unfold Rabs in *. destruct (Rcase_abs p); auto. now rewrite Ropp_involutive in B'.
Qed.

Lemma scaled K x tx p k : K <= 1.01 -> holds K x tx -> Rabs p = bpow radix2 k ->
  in_range (rnd (near x * p)) ->
  let r := Pair (rnd (hi x * p)) (rnd (lo x * p)) (rnd (near x * p)) (gain x) (error x) in
  holds (grown K) r (tx * p) /\ (short x -> short r) /\ (0 < p -> positive x -> positive r).
Proof.
  intros HK Hx P (R1 & R2). operand HK Hx.
  destruct Hx as (K1 & (_ & _ & _ & _ & N & _) & G & E & B).
  assert (Keep : forall z, double z -> / 2 ^ 1000 <= Rabs (z * p) -> rnd (z * p) = z * p).
  { intros. apply rnd_exact, (narrow_double 53); try easy.
    now apply (scaled_exactly p k), double_narrow. }
  assert (Scale : forall z c, Rabs z <= c * Rabs (value x) ->
    Rabs (z * p) <= c * Rabs (value x * p)).
  { intros. rewrite (Rabs_mult _ p), (Rabs_mult _ p), <- Rmult_assoc.
    apply Rmult_le_compat_r; auto using Rabs_pos. }
  set (V := Rabs (value x * p)) in *.
  assert (Np : Rabs (near x * p - value x * p) <= 3.1 * u * V).
  { rewrite <- Rmult_minus_distr_r. now apply Scale. }
  assert (Lp : Rabs (lo x * p) <= T * V) by now apply Scale.
  pose proof (abs_close _ _ _ Np) as C. fold V in C.
  pose proof (rnd_crude (near x * p) _ (Rle_refl _)).
  assert (En : rnd (near x * p) = near x * p) by (apply Keep; auto; lra). rewrite En in *.
  assert (Hp : Rabs (hi x * p - value x * p) <= T * V) by bounds. apply abs_close in Hp.
  fold V in Hp.
  assert (Dh := double_rnd (hi x * p)). assert (Dn := double_rnd (near x * p)).
  assert (Eh : rnd (hi x * p) = hi x * p) by (apply Keep; auto; lra). rewrite Eh in *.
  rewrite En in Dn.
  set (l := rnd (lo x * p)). set (v := hi x * p + l).
  assert (L : l = lo x * p \/ lo x <> 0 /\ Rabs l <= / 2 ^ 998 /\
    Rabs (v - value x * p) <= / 2 ^ 997).
  { destruct (Req_dec (lo x) 0) as [Z | Z]. { left. unfold l. now rewrite Z, Rmult_0_l, rnd_exact. }
    destruct (Rle_dec (/ 2 ^ 1000) (Rabs (lo x * p))). { left. now apply Keep. }
    assert (S : Rabs (lo x * p) <= / 2 ^ 1000) by lra. pose proof (rnd_crude _ _ S).
    right. unfold v, l. bounds. }
  assert (W : Rabs (v - value x * p) <= / 2 ^ 150 * V).
  { destruct (Rle_dec (/ 2 ^ 1000) (Rabs (lo x * p))).
    - unfold v, l. rewrite Keep by easy. bounds.
    - pose proof (rnd_error (lo x * p) (/ 2 ^ 1000) ltac:(lra)). unfold v, l. bounds. }
  pose proof (abs_close _ _ _ W) as CW. fold V in CW.
  assert (Low : forall c, T / 3 <= c -> Rabs (lo x) <= c * Rabs (value x) -> Rabs l <= c * Rabs v).
  { intros c C1 C2. destruct L as [L | (_ & L & _)].
    - unfold v. rewrite L, <- Rmult_plus_distr_r. now apply Scale.
    - assert (T / 3 * Rabs v <= c * Rabs v) by (apply Rmult_le_compat_r; lra). lra. }
  assert (KV : 1 * V <= K * V <= 1.01 * V) by (split; apply Rmult_le_compat_r; lra).
  unfold holds, shaped, short, positive, grown. fields. fold v. repeat apply conj; auto; try lra.
  - apply double_rnd.
  - apply Low; auto. lra.
  - apply Scale in N.
    assert (K * ((1 - / 2 ^ 150) * V) <= K * Rabs v) by (apply Rmult_le_compat_l; lra).
    bounds.
  - destruct E as [(E & Z) | E]; auto. left. split; auto. unfold l.
    now rewrite Z, Rmult_0_l, rnd_exact.
  - intros Small. assert (Pos : 0 <= K * error x * gain x) by (repeat apply Rmult_le_pos; lra).
    specialize (B ltac:(lra)). apply Scale in B.
    pose proof (Rmult_le_compat_l _ ((1 - / 2 ^ 150) * V) (Rabs v) Pos ltac:(lra)).
    destruct E as [(E & Z) | E].
    + replace v with (value x * p) by (unfold v, l; rewrite Z, Rmult_0_l, rnd_exact by easy; ring).
      rewrite E in *. bounds.
    + assert (Eg : 1 * / 2 ^ 80 * 1 <= K * error x * gain x) by (repeat apply Rmult_le_compat; lra).
      apply (Rmult_le_compat_r V) in Eg; bounds.
  - intros (S1 & S2). split. now apply (scaled_exactly p k). apply Low; auto. lra.
  - intros. assert (0 < value x * p) by now apply Rmult_lt_0_compat.
    assert (V = value x * p) by (apply Rabs_pos_eq; lra). bounds.
Qed.

(** * Absolute values *)

Lemma upright K x tx h l n : K <= 1.01 -> holds K x tx ->
  (0 <= near x -> h = hi x /\ l = lo x /\ n = near x) ->
  (near x < 0 -> h = - hi x /\ l = - lo x /\ n = - near x) ->
  let r := Pair h l n (gain x) (error x) in
  holds (grown K) r (Rabs tx) /\ positive r /\ (short x -> short r).
Proof.
  intros HK Hx Up Down. operand HK Hx. apply holds_grown in Hx.
  destruct Hx as (K1 & (_ & _ & _ & _ & N & _) & G & E & B).
  assert (C : (h = hi x /\ l = lo x /\ n = near x \/ h = - hi x /\ l = - lo x /\ n = - near x) /\
              h + l = Rabs (value x)).
  { destruct (Rle_dec 0 (near x)); [specialize (Up ltac:(lra)) | specialize (Down ltac:(lra))];
      (split; [tauto | clear N B]).
    all: assert (Rabs (near x - value x) <= / 2 * Rabs (value x)) as Z by lra.
    all: apply Rabs_le_inv in Z; unfold Rabs in Z |- *.
    all: destruct (Rcase_abs (value x)); lra. }
  destruct C as (C & V). unfold holds, shaped, positive, short. fields. rewrite V, Rabs_Rabsolu.
  assert (L : Rabs l = Rabs (lo x))
    by (destruct C as [(_ & -> & _) | (_ & -> & _)]; now rewrite ?Rabs_Ropp).
  rewrite L. repeat apply conj; auto; try lra.
  1-3: destruct C as [(-> & -> & ->) | (-> & -> & ->)]; auto.
  - rewrite <- V at 1. bounds.
  - intros S. eapply Rle_trans. apply Rabs_triang_inv2. now apply B.
  - intros (S & ?). split; auto. destruct C as [(-> & _) | (-> & _)]; auto using narrow_opp.
Qed.

Lemma signs K x tx : K <= 1.01 -> holds K x tx ->
  (0 <= near x -> Rabs (hi x) = hi x /\ Rabs (near x) = near x) /\
  (near x < 0 -> Rabs (hi x) = - hi x /\ Rabs (near x) = - near x).
Proof. intros HK Hx. operand HK Hx. split_Rabs; lra. Qed.

(** * The lesser and the greater *)

Notation blur x y := (2.2 * u * T * (Rabs x + Rabs y)).

Lemma order K x y tx ty : K <= 1.01 -> holds K x tx -> holds K y ty ->
  let d := rnd (rnd (hi x - hi y) + rnd (lo x - lo y)) in
  (d < 0 -> value x - value y <= blur (value x) (value y)) /\
  (0 <= d -> value y - value x <= blur (value x) (value y)).
Proof.
  intros HK Hx Hy d. operand HK Hx. operand HK Hy. pose proof (abs_between (value x - value y)).
  pose (S := Rabs (value x) + Rabs (value y)). pose (G := Rabs (value x - value y)).
  pose proof (rnd_error (hi x - hi y) (G + T * S) ltac:(unfold S, G; bounds)).
  pose proof (rnd_error (lo x - lo y) (T * S) ltac:(unfold S; bounds)).
  pose proof (rnd_error (rnd (hi x - hi y) + rnd (lo x - lo y)) (1.1 * G + 3 * u * T * S)
                ltac:(unfold S, G in *; bounds)).
  assert (G = value x - value y \/ G = value y - value x) by (unfold G, Rabs; case Rcase_abs; lra).
  unfold d, S in *. split; intros; bounds.
Qed.

Lemma nearly_least x y tx ty a b : 0 <= a -> 0 <= b <= / 2 ^ 48 -> x - y <= blur x y ->
  Rabs (tx - x) <= a * Rabs x -> Rabs (ty - y) <= b * Rabs y ->
  Rabs (Rmin tx ty - x) <= (a + b + STEP) * Rabs x.
Proof.
  intros A B D Bx By. pose proof (Rabs_pos x). pose proof (Rabs_pos (y - x)).
  pose proof (abs_close y x _ (Rle_refl _)).
  assert (0 <= a * Rabs x /\ 0 <= b * Rabs x) by (split; apply Rmult_le_pos; lra).
  assert (b * Rabs y <= b * (Rabs x + Rabs (y - x))) by (apply Rmult_le_compat_l; lra).
  assert (b * Rabs (y - x) <= / 2 ^ 48 * Rabs (y - x)) by (apply Rmult_le_compat_r; lra).
  assert (0 <= y - x /\ Rabs (y - x) = y - x \/ Rabs (y - x) = x - y)
    by (unfold Rabs; case Rcase_abs; lra).
  unfold Rmin. case Rle_dec; intros; bounds.
Qed.

Lemma nearly_greatest x y tx ty a b : 0 <= a -> 0 <= b <= / 2 ^ 48 -> y - x <= blur x y ->
  Rabs (tx - x) <= a * Rabs x -> Rabs (ty - y) <= b * Rabs y ->
  Rabs (Rmax tx ty - x) <= (a + b + STEP) * Rabs x.
Proof.
  intros. pose proof (nearly_least (- x) (- y) (- tx) (- ty) a b) as L.
  rewrite !Rabs_Ropp, <- Ropp_Rmax in L. specialize (L ltac:(easy) ltac:(easy) ltac:(lra)).
  specialize (L ltac:(bounds) ltac:(bounds)). bounds.
Qed.

(** [x] where [d] is negative and [y] elsewhere. *)
Lemma chosen K x y tx ty d t : K <= 1.01 -> holds K x tx -> holds K y ty ->
  double d -> finite d -> finite (hi x) -> finite (hi y) -> finite (lo x) -> finite (lo y) ->
  let h := picked d (hi x) (hi y) in let l := picked d (lo x) (lo y) in in_range (rnd (h + l)) ->
  (forall a b, 0 <= a <= / 2 ^ 48 -> 0 <= b <= / 2 ^ 48 ->
   Rabs (tx - value x) <= a * Rabs (value x) -> Rabs (ty - value y) <= b * Rabs (value y) ->
   (d < 0 -> Rabs (t - value x) <= (a + b + STEP) * Rabs (value x)) /\
   (0 <= d -> Rabs (t - value y) <= (b + a + STEP) * Rabs (value y))) ->
  let r := Pair h l (rnd (h + l)) (Rmax (gain x) (gain y)) (rnd (rnd (error x + error y) + STEP)) in
  holds (grown K) r t /\ (positive x -> positive y -> positive r).
Proof.
  intros HK Hx Hy ? ? ? ? ? ?. operand HK Hx. operand HK Hy. cbv zeta. rewrite !pick by easy.
  intros R F. split; [| unfold positive; fields; now case Rlt_bool].
  apply (binary 1 K x y tx ty); auto.
  - apply sum_shape; auto; now case Rlt_bool.
  - apply not_amplified. pose proof (Rmax_l (gain x) (gain y)). lra.
  - intros a b A B Small Bx By. destruct (F a b) as (Fx & Fy); auto; try lra.
    assert (0 <= (a + b) * Rabs (value x) /\ 0 <= (a + b) * Rabs (value y)).
    { split; apply Rmult_le_pos; lra. }
    case Rlt_bool_spec; intros D; [specialize (Fx D) | specialize (Fy D)]; lra.
Qed.

(** * Whole numbers *)

Lemma same_whole K x tx s : K <= 1.01 -> holds K x tx -> s = Rabs (near x) ->
  rnd (gain x * error x) <= 1 / 2 ^ 50 ->
  0 <= rnd (Rabs (rnd (near x - IZR (ZnearestE (near x)))) - rnd (s * (1 / 2 ^ 48))) ->
  forall k, Rabs (tx - near x) < Rabs (near x - IZR k).
Proof.
  intros HK Hx S G C k. operand HK Hx. apply (guarded K x tx) in G; auto.
  pose proof (Znearest_half (fun n => negb (Z.even n)) (near x)) as Half.
  set (n := ZnearestE _) in *.
  assert (Rabs (near x - IZR n) <= Rabs (near x - IZR k)).
  { clear - Half. destruct (Z.eq_dec n k) as [-> | N]. lra.
    assert (IZR n + 1 <= IZR k \/ IZR k + 1 <= IZR n); [| split_Rabs; lra].
    rewrite <- !plus_IZR. destruct (Z_lt_dec n k); [left | right]; apply IZR_le; lia. }
  pose proof (rnd_positive (s * (1 / 2 ^ 48)) ltac:(lra)).
  pose proof (abs_close _ _ _ (rnd_error (near x - IZR n) _ (Rle_refl _))).
  set (d := Rabs (rnd _) - rnd _) in C. assert (- / 2 ^ 1000 <= d).
  { apply Rnot_lt_le. intros D. pose proof (rnd_error d (- d) ltac:(bounds)). bounds. }
  assert (Rabs (tx - near x) <= 1.5 / 2 ^ 50 * Rabs (value x)) by bounds. unfold d in *. lra.
Qed.

Lemma same_rounding n t : (forall k, Rabs (t - n) < Rabs (n - IZR k)) ->
  Zfloor t = Zfloor n /\ Zceil t = Zceil n.
Proof.
  intros H. pose proof (H (Zfloor n)) as A. pose proof (H (Zfloor n + 1)%Z) as B. clear H.
  pose proof (Zfloor_lb n). pose proof (Zfloor_ub n). rewrite plus_IZR in B. split.
  - apply Zfloor_imp. rewrite plus_IZR. split_Rabs; lra.
  - transitivity (Zfloor n + 1)%Z; [| symmetry]; apply Zceil_imp;
      rewrite minus_IZR, plus_IZR; split_Rabs; lra.
Qed.

Lemma whole_holds K x tx (to_whole : R -> Z) {V : Valid_rnd to_whole} : K <= 1.01 -> holds K x tx ->
  let w := IZR (to_whole (near x)) in 1 / 2 ^ 1 <= Rabs w <= 2 ^ 901 ->
    to_whole tx = to_whole (near x) ->
  let r := Pair w 0 w 1 0 in
  holds (grown K) r (IZR (to_whole tx)) /\ (positive x -> positive r) /\ exact r.
Proof.
  intros HK Hx w R -> r. operand HK Hx. split; [| split; [| easy]].
  - apply holds_grown, exact_holds; [apply Hx | | unfold in_range; fold w; lra].
    fold w. replace w with (round radix2 (FIX_exp 0) to_whole (near x)).
    + apply generic_round_generic; try typeclasses eauto. easy.
    + unfold round, F2R, scaled_mantissa, cexp, FIX_exp. simpl. now rewrite !Rmult_1_r.
  - intros P. apply (near_positive K x tx), (Zrnd_le to_whole), IZR_le in P; auto.
    rewrite Zrnd_IZR in P by easy. rewrite Rabs_pos_eq in R by easy. unfold positive, r. fields.
    lra.
Qed.

Lemma whole_result K w t : 1 <= K -> (exists n, w = IZR n) -> t = w -> Rabs w <= 2 ^ 52 ->
  1 / 2 ^ 1 <= Rabs (rnd w) -> let r := Pair (rnd w) 0 (rnd w) 1 0 in
  holds (grown K) r t /\ exact r /\ (0 < w -> positive r) /\ (Rabs w <= 2 ^ 26 -> short r).
Proof.
  intros K1 (n & E) -> B. assert (M : multiple 0 w) by (rewrite E; now apply multiple_whole).
  assert (D : double w) by (apply (multiple_double _ _ M); [lia | simpl; lra]).
  rewrite (rnd_exact _ D). intros L. split; [| split; [easy | split]].
  - apply holds_grown, exact_holds; auto. unfold in_range. lra.
  - unfold positive. fields. lra.
  - intros S. unfold short. fields. rewrite Rabs_R0, Rplus_0_r. split; [| lra].
    apply (multiple_narrow 26 0); [assumption | lia | simpl; lra].
Qed.

(** * One minus a double *)

Lemma one_minus K x tx : K <= 1.01 -> holds K x tx -> exact x -> 0 <= hi x \/ positive x ->
  let h := rnd (1 + - hi x) in 1 / 2 ^ 53 <= h ->
  let r := Pair h (fast_lost 1 (- hi x)) h 1 (1 / 2 ^ 79) in holds (grown K) r (1 - tx) /\
    positive r.
Proof.
  intros HK Hx E P h H. rewrite (exact_value _ _ _ Hx E). operand HK Hx. destruct E as (L & _).
  assert (0 <= hi x) by (unfold positive in P; lra). clear P.
  assert (hi x < 1).
  { apply Rnot_le_lt. intros ?. pose proof (rnd_le (1 + - hi x) 0) as Z.
    rewrite (rnd_exact 0) in Z; auto.
    unfold h in H. lra. }
  assert (D : double 1) by now apply double_whole. assert (Dl := double_rnd (rnd (1 - h) + - hi x)).
  pose proof (sum_error 1 (- hi x) (1 - hi x) D ltac:(auto) ltac:(bounds)) as Err.
  unfold h in Dl. rewrite fast_two_sum in * by (auto; rewrite Rabs_R1; bounds).
  fold h in Dl, Err |- *.
  intros r. split; [| unfold positive, r; fields; lra]. apply holds_grown. destruct Hx as (K1 & _).
  apply (holds_later 1). easy. unfold holds, shaped, r. fields.
  replace (h + (1 + - hi x - h)) with (1 - hi x) by ring. rewrite (Rabs_pos_eq (1 - hi x)) by lra.
  repeat apply conj; auto; try apply double_rnd; intros; bounds.
Qed.
